#include <costack/costack.hpp>

int main(int argc, char** argv) {
  return costack::run(argc, argv, [](costack::Context& context) { context.output("answer", 42); });
}
