#include <algorithm>
#include <iostream>
#include <sstream>

#include <boost/asio/io_context.hpp>
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <costack/async/runtime.hpp>
#include <costack/value/json.hpp>

#include "hcl/eval/infer.hpp"
#include "hcl/value/property.hpp"
#include "module/builtin/provider.hpp"
#include "module/instance/evaluation.hpp"
#include "module/instance/unknown_host.hpp"
#include "oracle/module_writer.hpp"
#include "oracle/tofu.hpp"

namespace costack::oracle {
namespace {

using namespace module;
using Json = costack::Value;

class BuiltinSchema final : public ProviderSchema {
 public:
  [[nodiscard]] const tofu::Type& config() const override { return config_; }
  [[nodiscard]] const tofu::Definition* find(tofu::Category category, std::string_view name) const override {
    return category == tofu::Category::resource && name == "terraform_data" ? &data_definition() : nullptr;
  }
  [[nodiscard]] std::vector<std::string> names(tofu::Category /*category*/) const override { return {}; }

 private:
  tofu::Type config_{.kind = tofu::Type::Kind::object, .structured = true};
};

// Plans each `terraform_data` as a new one.
class Planner final : public UnknownHost {
 public:
  Planner()
      : UnknownHost([](const ProviderSource&) { return ready(ProviderSchemaPtr(std::make_shared<BuiltinSchema>())); }) {
  }

  Output<hcl::Value> resource(ResourceRequest request) override {
    const hcl::Value input = *request.config.find("input");
    inputs[to_string(request.address)] = input;
    return ready(hcl::Value::object(
        {{"id", hcl::Value::unknown(hcl::Type::string()).not_null()},
         {"input", input},
         {"output", input.is_null() ? hcl::Value::null(input.type()) : hcl::Value::unknown(input.type())},
         {"triggers_replace", *request.config.find("triggers_replace")}}));
  }
  void defer(const Deferral& /*deferral*/) override { deferred = true; }

  std::map<std::string, hcl::Value> inputs;
  bool deferred = false;
};

struct Outcome {
  std::string error;
  hcl::Value outputs{};
  std::map<std::string, hcl::Value> inputs{};
};

Outcome evaluate(const std::shared_ptr<const Configuration>& configuration, Purpose purpose) {
  boost::asio::io_context io;
  Runtime runtime(io);
  const auto planner = std::make_shared<Planner>();
  Outcome outcome{"it did not end"};
  const Output<void> ended = runtime.spawn([&]() -> Output<void> {
    const std::shared_ptr<Host> host = purpose == Purpose::deploy ? planner : std::make_shared<UnknownHost>(*planner);
    const Evaluation evaluation(runtime, configuration, host,
                                {.purpose = purpose, .called = true, .plan_time = std::chrono::system_clock::now()});
    if (const Resolution<void> end = co_await evaluation.done().resolution(); end.failed()) {
      outcome.error = end.error().message();
      co_return;
    }
    std::vector<hcl::Entry> outputs;
    for (const auto& output : configuration->root.module->outputs) {
      outputs.push_back({output.name, co_await evaluation.output(output.name)});
    }
    // OpenTofu refuses what costack defers.
    outcome = {planner->deferred ? "deferred" : "", hcl::Value::object(std::move(outputs)), planner->inputs};
  });
  io.run();
  return outcome;
}

struct Case {
  Files files;
  Outcome ours;
  std::string tofu_error{};
};

Outcome plan_ours(const Workspace& workspace, const std::string& name) {
  const auto loaded = load(workspace.path() / name, {.working_folder = workspace.path(), .called = true});
  if (loaded.has_error()) {
    return {render(loaded.error())};
  }
  Outcome outcome = evaluate(loaded.value(), Purpose::validate);
  if (outcome.error.empty()) {
    outcome = evaluate(loaded.value(), Purpose::deploy);
  }
  if (outcome.error.empty()) {
    const Outcome inferred = evaluate(loaded.value(), Purpose::infer);
    if (!inferred.error.empty() || !fits(outcome.outputs, inferred.outputs.type())) {
      FAIL_CHECK(name << ": inferred " << inferred.error << inferred.outputs.type().to_string() << " for "
                      << outcome.outputs.type().to_string());
    }
  }
  return outcome;
}

const Json& member(const Json& json, std::string_view key) {
  static const Json none;
  const Json* found = json.is_object() ? json.as_object().find(key) : nullptr;
  return found == nullptr ? none : *found;
}

// A value as a plan shows it: three trees, of which the last two hold `true` where it is unknown and sensitive.
struct Planned {
  const Json& value;
  const Json& unknown;
  const Json& sensitive;

  [[nodiscard]] Planned at(std::string_view key) const {
    return {member(value, key), member(unknown, key), member(sensitive, key)};
  }
  [[nodiscard]] Planned at(std::size_t index) const {
    const auto element = [index](const Json& json) -> const Json& {
      return json.is_array() && index < json.as_array().size() ? json.as_array()[index] : member({}, "");
    };
    return {element(value), element(unknown), element(sensitive)};
  }
};

Planned planned_input(const Json& resource) {
  const Json& change = member(resource, "change");
  return Planned{member(change, "after"), member(change, "after_unknown"), member(change, "after_sensitive")}.at(
      "input");
}

// Where and how they differ, or nothing.
std::string difference(const hcl::Value& ours, const Planned& theirs, bool within_sensitive = false) {
  const auto differs = [&](const char* how) {
    return fmt::format(" {}: ours {}, tofu {}", how, ours.deeply_unmarked().to_string(), to_json(theirs.value).value());
  };
  if (!within_sensitive && ours.is_sensitive() != (theirs.sensitive == Json(true))) {
    return differs(ours.is_sensitive() ? "is sensitive only here" : "is sensitive only in tofu");
  }
  if (ours.is_unknown() != (theirs.unknown == Json(true))) {
    return differs(ours.is_unknown() ? "is unknown only here" : "is unknown only in tofu");
  }
  if (ours.is_wholly_known() ? hcl::to_property(ours.deeply_unmarked()) != theirs.value
                             : theirs.value.is_array() && theirs.value.as_array().size() != ours.size()) {
    return differs("differs");
  }
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const bool keyed = is_mapping(ours.kind());
    const std::string found = difference(ours.elements()[i], keyed ? theirs.at(ours.keys()[i].view()) : theirs.at(i),
                                         within_sensitive || ours.is_sensitive());
    if (!found.empty()) {
      return '.' + (keyed ? ours.keys()[i].str() : std::to_string(i)) + found;
    }
  }
  return "";
}

// Takes the cases that have errors out of the root module, until tofu has a plan for the rest.
Json plan_tofu(const Workspace& workspace, std::map<std::string, Case>& cases) {
  for (bool installed = false;;) {
    const Workspace::Ran ran =
        installed ? workspace.tofu({"plan", "-json", "-lock=false", "-out=plan"}) : workspace.tofu({"get", "-json"});
    if (ran.ok && std::exchange(installed, true)) {
      const Workspace::Ran shown = workspace.tofu({"show", "-json", "plan"});
      INFO(shown.err);
      REQUIRE(shown.ok);
      return parse_json(shown.out).value();
    }
    bool progress = ran.ok;
    std::istringstream lines(ran.out);
    for (std::string line; !ran.ok && std::getline(lines, line);) {
      const Json message = parse_json(line).value();
      const Json& diagnostic = member(message, "diagnostic");
      const Json& file = member(member(diagnostic, "range"), "filename");
      if (member(diagnostic, "severity") == Json("error") && file.is_string()) {
        const std::string name(file.as_string().substr(0, file.as_string().find_first_of("./")));
        cases.at(name).tofu_error =
            fmt::format("{}:{}: {}: {}", file.as_string(),
                        to_json(member(member(member(diagnostic, "range"), "start"), "line")).value(),
                        member(diagnostic, "summary").as_string(), member(diagnostic, "detail").as_string());
        progress = std::filesystem::remove(workspace.path() / (name + ".tf")) || progress;
      }
    }
    INFO(ran.out << ran.err);
    REQUIRE(progress);
  }
}

std::string compare(const std::string& name, const Case& each, const Json& plan) {
  if (!each.ours.error.empty() || !each.tofu_error.empty()) {
    return each.tofu_error.empty()   ? "an error only here: " + each.ours.error
           : each.ours.error.empty() ? "an error only in tofu: " + each.tofu_error
                                     : "";
  }
  std::map<std::string, hcl::Value> expected{{"terraform_data." + name, each.ours.outputs}};
  const std::string prefix = "module." + name + '.';
  for (const auto& [address, input] : each.ours.inputs) {
    expected[prefix + address] = input;
  }
  for (const Json& resource : member(plan, "resource_changes").as_array()) {
    const std::string address(member(resource, "address").as_string());
    if (const auto ours = expected.extract(address)) {
      if (const std::string found = difference(ours.mapped(), planned_input(resource)); !found.empty()) {
        return address + found;
      }
    } else if (address.starts_with(prefix)) {
      return "only tofu plans " + address;
    }
  }
  if (!expected.empty()) {
    return "tofu does not plan " + expected.begin()->first;
  }
  // A plan gives the type only of what is wholly known.
  const Json& type = member(member(member(member(plan, "planned_values"), "outputs"), name), "type");
  if (each.ours.outputs.is_wholly_known() && hcl::type_to_json(each.ours.outputs.type()) != type) {
    return fmt::format("the type is {} here, and {} in tofu", each.ours.outputs.type().to_string(),
                       hcl::type_from_json(type).value().to_string());
  }
  return "";
}

// `tofu show` fails on an infinity, and alters a string that is not UTF-8.
bool can_be_shown(const Outcome& outcome) {
  const auto is_json = [](const hcl::Value& value) {
    return to_json(hcl::to_property(value.deeply_unmarked()), {.unknowns = JsonUnknowns::mask}).has_value();
  };
  return is_json(outcome.outputs) &&
         std::ranges::all_of(outcome.inputs, [&](const auto& each) { return is_json(each.second); });
}

TEST_CASE("generated modules plan as they do in tofu", "[modules]") {
  constexpr std::size_t batch_size = 60;
  const std::uint64_t seed = setting("COSTACK_ORACLE_SEED", 1);
  const std::uint64_t count = setting("COSTACK_ORACLE_MODULES", 180);
  Generator generator(seed, Setting::module);
  std::map<std::string, std::size_t> tally;
  for (std::uint64_t made = 0; made < count;) {
    const Workspace workspace;
    std::map<std::string, Case> cases;
    while (cases.size() < batch_size && made < count) {
      const std::string name = fmt::format("case{}", made);
      Case each{write_module(generator), {}};
      std::filesystem::remove_all(workspace.path() / name);
      for (const auto& [path, text] : each.files) {
        workspace.write(std::filesystem::path(name) / path, text);
      }
      each.ours = plan_ours(workspace, name);
      // A module has many expressions, so that otherwise most would fail.
      if (each.ours.error.empty() ? can_be_shown(each.ours) : generator.chance(20)) {
        workspace.write(name + ".tf", fmt::format("module \"{0}\" {{ source = \"./{0}\" }}\n"
                                                  "resource \"terraform_data\" \"{0}\" {{ input = module.{0} }}\n"
                                                  "output \"{0}\" {{\n value = module.{0}\n sensitive = true\n}}\n",
                                                  name));
        cases.emplace(name, std::move(each));
        ++made;
      }
    }
    const Json plan = plan_tofu(workspace, cases);
    for (const auto& [name, each] : cases) {
      ++tally[each.ours.error.empty()         ? "planned"
              : each.ours.error == "deferred" ? "deferred, which tofu refuses"
                                              : "errors"];
      tally["resources"] += each.ours.inputs.size();
      if (const std::string found = compare(name, each, plan); !found.empty()) {
        ++tally["disagreements"];
        std::string listing;
        for (const auto& [path, text] : each.files) {
          listing += fmt::format("\n# {}\n{}", path, text);
        }
        FAIL_CHECK(name << ": " << found << listing);
      }
    }
  }
  std::cout << count << " modules from seed " << seed << '\n';
  for (const auto& [what, how_many] : tally) {
    std::cout << fmt::format("{:9} {}\n", how_many, what);
  }
  CHECK(tally["planned"] > count / 2);
  CHECK(tally["errors"] > count / 10);
}

}  // namespace
}  // namespace costack::oracle
