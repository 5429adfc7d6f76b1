// pulumi-resource-shop, a package of components.

#include <costack/components.hpp>

#include "probe.hpp"

namespace costack::e2e {

BOOST_DEFINE_ENUM_CLASS(Tier, basic, premium)

struct Shelf {
  Input<std::string> label;
  Input<std::optional<std::vector<Input<std::string>>>> goods;
};
BOOST_DESCRIBE_STRUCT(Shelf, (), (label, goods))

struct StoreArgs {
  static constexpr auto wire_names = WireNames::camel_case;
  Input<std::string> title;
  Input<std::optional<std::string>> safe_code;
  std::vector<Shelf> shelves;
  std::optional<Tier> tier;
};
BOOST_DESCRIBE_STRUCT(StoreArgs, (), (title, safe_code, shelves, tier))

class Store : public ComponentResource {
 public:
  static constexpr std::string_view type_token = "shop:index:Store";

  Store(Context& ctx, const std::string& name, const StoreArgs& args, ResourceOptions options)
      : ComponentResource(ctx, std::string(type_token), name, args, std::move(options)) {
    const Hook closing(ctx, name + "-closing", [](const HookEvent& event) { record("closing " + event.id); });
    const Returned<Value> found =
        ctx.invoke("probe:index:echo", {{"value", "asked"}}, {.package = probe, .parent = *this});
    front =
        thing(ctx, name + "-front", {{"title", args.title}, {"code", args.safe_code}, {"found", found.field("value")}},
              {.hooks = {.before_delete = {closing}}, .parent = *this});
    for (std::size_t index = 0; index < args.shelves.size(); ++index) {
      thing(ctx, name + "-shelf" + std::to_string(index), args.shelves[index], {.parent = *this});
    }
    address = format("{}/{}", front->id(), args.tier == Tier::premium ? "premium" : "basic");
    code = front->output<std::optional<std::string>>("code");
  }

  Output<std::string> address;
  Output<std::optional<std::string>> code;
  std::optional<CustomResource> front;
};

struct Visitor {
  Input<std::string> name;
};
BOOST_DESCRIBE_STRUCT(Visitor, (), (name))

struct Greeting {
  Output<std::string> text;
  Output<std::string> place;
};
BOOST_DESCRIBE_STRUCT(Greeting, (), (text, place))

Greeting greet(const RemoteComponent& self, const Visitor& visitor) {
  return {.text = format("Welcome, {}", visitor.name.output()), .place = self.output<std::string>("address")};
}

struct FaultyArgs {
  std::string fault;
};
BOOST_DESCRIBE_STRUCT(FaultyArgs, (), (fault))

class Faulty : public ComponentResource {
 public:
  static constexpr std::string_view type_token = "shop:index:Faulty";

  Faulty(Context& ctx, const std::string& name, const FaultyArgs& args, const ResourceOptions& options)
      : ComponentResource(ctx, std::string(type_token), name, {},
                          args.fault == "forgets" ? ResourceOptions() : options) {
    if (args.fault == "throws") {
      throw std::runtime_error("the shutters are stuck");
    }
    const Output<void> gate = args.fault == "stops" ? unknown<void>() : ready();
    gate.apply(ctx, [&ctx, self = Resource(*this)] { thing(ctx, "kept", {}, {.parent = self}); });
  }
};

}  // namespace costack::e2e

int main(int argc, char** argv) {
  using namespace costack::e2e;
  costack::ComponentPackage package("shop", "1.2.0");
  package.add<Store, StoreArgs>("A store, with its shelves.")
      .output("address", &Store::address)
      .output("code", &Store::code)
      .output("front", &Store::front)
      .method("greet", greet);
  package.add<Faulty, FaultyArgs>();
  return serve(argc, argv, package);
}
