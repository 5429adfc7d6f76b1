// A component that gives its input back, and has one child with the opposite.

#include <costack/components.hpp>
#include <costack/program.hpp>

using namespace costack;

struct SimpleArgs {
  Input<bool> value;
};
BOOST_DESCRIBE_STRUCT(SimpleArgs, (), (value))

class Simple : public ComponentResource {
 public:
  static constexpr std::string_view type_token = "conformance-component:index:Simple";

  Simple(Context& ctx, const std::string& name, const SimpleArgs& args, ResourceOptions options)
      : ComponentResource(ctx, std::string(type_token), name, args, std::move(options)), value(args.value.output()) {
    const CustomResource child(ctx, "simple:index:Resource", name + "-child",
                               {{"value", value.apply([](bool given) { return !given; })}},
                               {.package = {.version = "2.0.0"}, .parent = *this});
  }

  Output<bool> value;
};

int main(int argc, char** argv) {
  ComponentPackage package("conformance-component", "22.0.0");
  package.add<Simple, SimpleArgs>().output("value", &Simple::value);
  return serve(argc, argv, package);
}
