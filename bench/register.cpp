// The register suite's program on costack. See README.md.
#include <string>
#include <vector>

#include <costack/costack.hpp>

namespace {

using namespace costack;

void program(Context& context) {
  const int size = context.config().require<int>("size");
  std::vector<CustomResource> items;
  items.reserve(size);
  for (int i = 0; i < size; ++i) {
    items.push_back(CustomResource(
        context, "bench:index:Item", "item-" + std::to_string(i),
        {
            {"index", i},
            {"tags", Map{{"env", "production"}, {"team", "platform"}}},
            {"spec",
             Map{
                 {"enabled", true},
                 {"ports", Array{Map{{"name", "http"}, {"port", 80}}, Map{{"name", "https"}, {"port", 443}}}},
                 {"upstream", i > 0 ? Value(items[(i - 1) / 2].id()) : Value("none")},
             }},
        }));
  }
}

}  // namespace

int main(int argc, char** argv) { return costack::run(argc, argv, program); }
