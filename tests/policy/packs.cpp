// The packs that Pulumi's conformance suite asks for, and one for the probe provider. The executable's name picks one.

#include <algorithm>
#include <filesystem>

#include <costack/async.hpp>
#include <costack/policy.hpp>

using namespace costack;
using enum Enforcement;

namespace {

struct Simple : Resource {
  static constexpr std::string_view type_token = "simple:index:Resource";
  using Resource::Resource;

  [[nodiscard]] Output<bool> value() const { return output<bool>("value"); }
};

std::string text(bool value) { return value ? "true" : "false"; }

/// A check that the value is what `wanted(review)` gives.
auto value_is(auto wanted, std::string message = {}) {
  return [=](Simple resource, Review review) -> Output<void> {
    if (const bool value = co_await resource.value(); value != wanted(review)) {
      review.violation(message.empty() ? "Property was " + text(value) : message);
    }
  };
}

auto always(bool value) {
  return [value](const Review& /*review*/) { return value; };
}

bool configured(const Review& review) { return review.setting<bool>("value"); }

bool names(const std::vector<Urn>& urns, std::string_view name) {
  return std::ranges::count(urns, name, &Urn::name) == 1;
}

PolicyPack metadata() {
  PolicyPack pack("resource-metadata", "1.0.0");
  using Test = bool (*)(const ResourceFacts&);
  const auto matching = [](std::string name, Test test) {
    return [=](const Resource& resource, const Review& review) {
      if (resource.name() == name && test(review.facts(resource))) {
        review.violation("matched", resource);
      }
    };
  };
  const auto each = [&](const char* policy, const char* name, Test test) {
    pack.check<Simple>({policy, "", advisory}, matching(name, test));
  };
  const auto all = [&](const char* policy, const char* name, Test test) {
    pack.check_stack({policy, "", advisory}, [one = matching(name, test)](std::vector<Resource> stack, Review review) {
      std::ranges::for_each(stack, [&](const Resource& resource) { one(resource, review); });
    });
  };
  using Facts = const ResourceFacts&;
  static const std::vector<std::string> value{"value"};
  each("name-type-urn-props", "identity", [](Facts it) { return it.properties == Map{{"value", true}}; });
  each("protect", "protected", [](Facts it) { return it.protect; });
  each("ignore-changes", "ignoreChanges", [](Facts it) { return it.ignore_changes == value; });
  each("delete-before-replace", "deleteBeforeReplace", [](Facts it) { return it.delete_before_replace == true; });
  each("additional-secret-outputs", "secretOutput", [](Facts it) { return it.additional_secret_outputs == value; });
  each("custom-timeouts", "customTimeouts", [](Facts it) { return it.create_timeout == std::chrono::minutes(5); });
  each("provider", "explicitProvider", [](Facts it) { return it.provider.name() == "prov"; });
  each("parent", "child", [](Facts it) { return it.parent.name() == "parent"; });
  all("dependencies", "dependsOn", [](Facts it) { return names(it.dependencies, "dependency"); });
  all("property-dependencies", "propertyDependency",
      [](Facts it) { return names(it.property_dependencies.at("value"), "dependency"); });
  return pack;
}

Output<void> named_ones_match(Simple resource, Review review) {
  if (std::ranges::count(review.setting<std::vector<std::string>>("names"), resource.name()) != 0) {
    const auto check = value_is(configured);
    co_await check(resource, review);
  }
}

PolicyPack pack_named(const std::string& name, const ReviewedStack& stack) {
  const Setting value = Setting::of<bool>("value");
  if (name == "simple") {
    return PolicyPack(name, "1.0.0")
        .check<Simple>({"truthiness", "Verifies properties are true", advisory},
                       value_is(always(false), "This is a test warning"))
        .check<Simple>({"falsiness", "Verifies properties are false"}, value_is(always(true), "This is a test error"));
  }
  if (name == "dryrun") {
    return PolicyPack(name, "1.0.0")
        .check<Simple>(
            {"dry", "Verifies properties are true on dryrun", stack.deployment.preview ? mandatory : disabled},
            value_is(always(true), "This is a test error"));
  }
  if (name == "config") {
    return PolicyPack(name, "2.0.0")
        .check<Simple>({"allowed", "Verifies properties", mandatory, {value}}, value_is(configured));
  }
  if (name == "config-schema") {
    const Setting names = Setting::of<std::vector<std::string>>("names").at_least(1);
    return PolicyPack(name, "3.0.0")
        .check<Simple>({"validator", "Verifies property matches config", advisory, {value, names}}, named_ones_match);
  }
  if (name == "enforcement-config") {
    return PolicyPack(name, "3.0.0")
        .check<Simple>({"false", "Verifies property is false", advisory}, value_is(always(false)));
  }
  if (name == "stack-config") {
    const bool wanted = stack.config().require<bool>("value");
    return PolicyPack(name, "2.0.0")
        .check<Simple>({"validate-" + text(wanted), "Verifies property is " + text(wanted)}, value_is(always(wanted)));
  }
  if (name == "stack-tags") {
    return PolicyPack(name, "2.0.0")
        .check<Simple>({"allowed", "Verifies property equals the stack tag value"},
                       value_is([](const Review& review) { return review.stack().tags.at("value") == "true"; }));
  }
  if (name == "remediate") {
    return PolicyPack(name, "3.0.0")
        .check<Simple>(
            {"fixup", "Sets the value", remediate, {value}},
            [](const Simple& /*resource*/, const Review& review) { review.fix("value", configured(review)); });
  }
  if (name == "analyze-stack") {
    return PolicyPack(name, "1.0.0")
        .check_stack({"stack-size", "Stack must contain at most one simple:index:Resource"},
                     [](const std::vector<Resource>& all, const Review& review) {
                       if (std::ranges::count(all, Simple::type_token, &Resource::type) > 1) {
                         review.violation("Found an extra simple:index:Resource");
                       }
                     });
  }
  if (name == "unknowns") {
    return PolicyPack(name, "1.0.0")
        .check<Simple>({"report", "Tells the value", advisory}, [](Simple resource, Review review) -> Output<void> {
          review.violation("value is " + text(co_await unsecret(resource.value())));
        });
  }
  if (name == "invalid") {
    return PolicyPack(name, "1.0.0").check<Simple>({"all"}, value_is(always(true)));
  }
  if (name == "resource-metadata") {
    return metadata();
  }
  return PolicyPack("probe", "1.0.0")
      .check({"named", "A name is not allowed", mandatory, {Setting::of<std::string>("name", "")}},
             [](const Resource& resource, const Review& review) {
               if (resource.name() == review.setting<std::string>("name")) {
                 review.violation("not " + resource.name());
               }
             });
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = std::filesystem::path(argv[0]).filename();
  return serve_policies(argc, argv, [&name](const ReviewedStack& stack) { return pack_named(name, stack); });
}
