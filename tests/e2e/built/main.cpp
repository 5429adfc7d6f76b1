// A program for the language host to build. The test writes count.cpp.

#include <string>

#include <costack/costack.hpp>

int count();

int main(int argc, char** argv) {
  return costack::run(argc, argv, [](costack::Context& ctx) {
    for (int index = 0; index < count(); ++index) {
      const costack::CustomResource thing(ctx, "probe:index:Thing", "thing-" + std::to_string(index), {},
                                          {.package = {.version = "1.0.0"}});
    }
  });
}
