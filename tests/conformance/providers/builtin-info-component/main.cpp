// A component that tells which stack it is part of.

#include <costack/components.hpp>

using namespace costack;

class BuiltinInfo : public ComponentResource {
 public:
  static constexpr std::string_view type_token = "builtin-info-component:index:BuiltinInfo";

  BuiltinInfo(Context& ctx, std::string name, NoArguments /*args*/, ResourceOptions options)
      : ComponentResource(ctx, std::string(type_token), std::move(name), {}, std::move(options)),
        organization(ctx.organization()),
        project(ctx.project()),
        stack(ctx.stack()) {}

  std::string organization;
  std::string project;
  std::string stack;
};

int main(int argc, char** argv) {
  ComponentPackage package("builtin-info-component", "37.0.0");
  package.add<BuiltinInfo>()
      .output("organization", &BuiltinInfo::organization)
      .output("project", &BuiltinInfo::project)
      .output("stack", &BuiltinInfo::stack);
  return serve(argc, argv, package);
}
