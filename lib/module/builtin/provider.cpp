#include "module/builtin/provider.hpp"

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <costack/async/values.hpp>
#include <costack/provider/diff.hpp>
#include <costack/value/json.hpp>

#include "tofu/change.hpp"
#include "tofu/convert.hpp"
#include "tofu/module_input.hpp"
#include "tofu/stored.hpp"

namespace costack::module {
namespace {

const tofu::Type& data_type() { return data_definition().type; }

Map config_of(Map inputs, std::vector<CheckFailure>& failures) {
  tofu::take_module_input(inputs);
  return tofu::to_typed(data_type(), std::move(inputs), failures).as_object();
}

Map config_of(const Map& checked_inputs) {
  std::vector<CheckFailure> none;
  return config_of(checked_inputs, none);
}

Map load(const ObjectState& state) {
  const Value json = parse_json(tofu::Stored::from_opaque(state.opaque).json).value();
  return tofu::from_state_json(data_type(), tofu::without_lost_attributes(data_type(), json)).as_object();
}

/// `outputs`, secret wherever `pattern` is. The output is a copy of the input, so it is as secret as that.
Map concealed_like(const Map& outputs, Map pattern) {
  tofu::take_module_input(pattern);
  if (const Value* input = pattern.find("input")) {
    pattern.set("output", *input);
  }
  return tofu::conceal_like(data_type(), outputs, std::move(pattern)).as_object();
}

/// An object as it is planned, or as it is.
class Data {
 public:
  /// A new one.
  explicit Data(const Map& inputs) : object_(config_of(inputs)), patterns_{inputs} {
    object_.set("id", Value::computed());
    object_.set("output", object_.at("input").is_null() ? Value() : Value::computed());
  }

  /// One that is changed in place.
  Data(const ObjectState& prior, const Map& inputs, const std::vector<PropertyPath>& ignored)
      : object_(load(prior)), patterns_{inputs} {
    const Map given = config_of(inputs);
    const Map config = tofu::ignore_changes(data_type(), object_, given, ignored).as_object();
    if (config.at("input") != given.at("input") || config.at("triggers_replace") != given.at("triggers_replace")) {
      patterns_.push_back(prior.outputs);
    }
    must_be_replaced = config.at("triggers_replace") != object_.at("triggers_replace");
    changes = config.at("input") != object_.at("input");
    if (changes) {
      object_.set("input", config.at("input"));
      object_.set("output", Value::computed());
    }
  }

  [[nodiscard]] Map outputs() const {
    Map outputs = tofu::to_outputs(data_type(), object_).as_object();
    for (const Map& pattern : patterns_) {
      outputs = concealed_like(outputs, pattern);
    }
    return outputs;
  }

  /// Makes it, with this id if it has none.
  [[nodiscard]] ObjectState applied(const std::string& id) {
    object_.set("output", object_.at("input"));
    if (object_.at("id").is_computed()) {
      object_.set("id", id);
    }
    const Value& own = object_.at("id");
    return {.id = own.is_string() ? std::optional<std::string>(own.as_string()) : std::nullopt,
            .outputs = outputs(),
            .opaque = tofu::Stored{.json = tofu::to_lenient_json(object_)}.to_opaque()};
  }

  bool changes = true;
  bool must_be_replaced = false;

 private:
  Map object_;
  std::vector<Map> patterns_;
};

class BuiltinProvider final : public Provider {
 public:
  Output<CheckReply> check(CheckRequest request) override {
    if (request.type != "terraform:index:terraform_data") {
      co_return Error::disclosed(Errc::not_found, "the built-in provider's only resource type is terraform_data", {});
    }
    CheckReply reply{.inputs = request.inputs};
    config_of(std::move(request.inputs), reply.failures);
    co_return reply;
  }

  Output<DiffReply> diff(DiffRequest request) override {
    Data data = request.prior ? Data(*request.prior, request.inputs, request.ignore_changes) : Data(request.inputs);
    DiffReply reply{.delete_first = true};
    if (data.must_be_replaced) {
      reply.replace.push_back(PropertyPath({"triggers_replace"}));
    } else if (request.prior && tofu::is_triggered(request.prior_inputs, request.inputs)) {
      reply.replace.emplace_back();
    }
    if (!reply.replace.empty()) {
      data = Data(request.inputs);
    }
    reply.changed = data.changes;
    reply.planned_outputs = data.outputs();
    if (reply.changed) {
      reply.changes = changes_between(request.prior ? request.prior->outputs : Map(), *reply.planned_outputs);
    }
    co_return reply;
  }

  Output<ChangeReply> create(CreateRequest request) override {
    co_return ChangeReply{.state = Data(request.inputs).applied(to_string(boost::uuids::random_generator()()))};
  }

  Output<ChangeReply> update(UpdateRequest request) override {
    co_return ChangeReply{.state = Data(request.prior, request.inputs, request.ignore_changes).applied("")};
  }

  Output<ChangeReply> remove(RemoveRequest /*request*/) override { return ready(ChangeReply()); }

  Output<ObjectReply> import_object(ImportRequest request) override {
    co_return ObjectReply{.state = Data(Map()).applied(request.id), .inputs = Map()};
  }
};

}  // namespace

bool is_builtin(const std::optional<Parameterization>& package) {
  const Result<Value> parameters = parse_json(package && package->name == "terraform" ? package->value : "");
  const Value* source =
      parameters && parameters.value().is_object() ? parameters.value().as_object().find("source") : nullptr;
  return source != nullptr && *source == Value(builtin_source);
}

const tofu::Definition& data_definition() {
  using enum tofu::Type::Kind;
  static const tofu::Definition definition{
      .name = "terraform_data",
      .type = {.kind = object,
               .members = {{.name = "id", .type = {.kind = string}, .computed = true},
                           {.name = "input", .optional = true},
                           {.name = "output", .computed = true},
                           {.name = "triggers_replace", .optional = true}},
               .structured = true}};
  return definition;
}

std::shared_ptr<Provider> builtin_provider() { return std::make_shared<BuiltinProvider>(); }

}  // namespace costack::module
