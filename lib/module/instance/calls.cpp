#include "module/instance/calls.hpp"

#include <utility>

#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {

class CallNode::Completion final : public Node {
 public:
  explicit Completion(CallNode& call) noexcept : call_(&call) {}

  [[nodiscard]] std::string_view noun() const override { return "whole of"; }
  [[nodiscard]] std::string address() const override { return call_->address(); }
  [[nodiscard]] hcl::Range range() const override { return call_->range(); }

 private:
  void attempt(Progress& progress) override {
    progress.need(*call_);
    if (progress.stopped()) {
      return;
    }
    if (!std::exchange(started_, true)) {
      for (const std::unique_ptr<ModuleInstance>& child : call_->children_) {
        child->start_all();
      }
      after = call_->children_.empty() ? call_->after : Dependencies();
    }
    for (; completed_ < call_->children_.size(); ++completed_) {
      ModuleInstance& child = *call_->children_[completed_];
      child.need_all(progress);
      if (progress.stopped()) {
        return;
      }
      after |= child.after_all;
    }
  }

  CallNode* call_;
  bool started_ = false;
  std::size_t completed_ = 0;
};

class CallNode::Result final : public Node {
 public:
  /// Of the outputs from `first` up to `last`.
  Result(CallNode& call, std::size_t first, std::size_t last, bool is_whole) noexcept
      : call_(&call), first_(first), last_(last), is_whole_(is_whole) {}

  [[nodiscard]] std::string_view noun() const override { return "value of"; }
  [[nodiscard]] std::string address() const override {
    return is_whole_ ? call_->address() : call_->address() + "." + outputs()[first_].name;
  }
  [[nodiscard]] hcl::Range range() const override { return call_->range(); }

  [[nodiscard]] const Dependencies& after_instance(const hcl::Value& key) const override {
    const std::optional<std::size_t> position = call_->expansion_ ? call_->expansion_->find(key) : std::nullopt;
    return position ? after_child(*call_->children_[*position]) : after;
  }

 private:
  [[nodiscard]] const std::vector<OutputBlock>& outputs() const { return call_->called_->module->outputs; }

  [[nodiscard]] const Dependencies& after_child(const ModuleInstance& child) const {
    return is_whole_ ? child.after_all : child.outputs[first_].after;
  }

  [[nodiscard]] hcl::Value object_of(const ModuleInstance& child, const hcl::Type& shape) const {
    std::vector<hcl::Value> attributes;
    attributes.reserve(last_ - first_);
    for (const hcl::Text& name : shape.names()) {
      // Like a variable, an output may be what a count guards against.
      attributes.push_back(child.run.is(Purpose::validate) ? hcl::Value::unknown()
                                                           : child.outputs[position_of(name)].value);
    }
    return hcl::Value::object(shape, std::move(attributes));
  }

  [[nodiscard]] std::size_t position_of(std::string_view name) const {
    return is_whole_ ? call_->called_->module->find_output(name) - outputs().data() : first_;
  }

  void attempt(Progress& progress) override {
    const bool awaits_completion = is_whole_ && !progress.run().is(Purpose::infer);
    progress.need(awaits_completion ? static_cast<Node&>(*call_->completion_) : *call_);
    if (progress.stopped()) {
      return;
    }
    for (const std::unique_ptr<ModuleInstance>& child : call_->children_) {
      for (std::size_t output = first_; output < last_; ++output) {
        progress.need(child->outputs[output]);
      }
    }
    if (progress.stopped()) {
      return;
    }
    if (!call_->expansion_) {
      value = hcl::Value::unknown();
      return;
    }

    std::vector<hcl::TypeAttribute> names;
    for (std::size_t output = first_; output < last_; ++output) {
      names.push_back({.name = outputs()[output].name});
    }
    hcl::Type shape = hcl::Type::object(std::move(names));
    std::vector<hcl::Value> instances;
    instances.reserve(call_->children_.size());
    after = call_->children_.empty() ? call_->after : Dependencies();
    for (const std::unique_ptr<ModuleInstance>& child : call_->children_) {
      shape = instances.emplace_back(object_of(*child, shape)).type();
      after |= after_child(*child);
    }
    value = call_->expansion_->assemble(std::move(instances), {});
  }

  CallNode* call_;
  std::size_t first_;
  std::size_t last_;
  bool is_whole_;
};

CallNode::CallNode(ModuleInstance& caller, const ModuleTree& called)
    : BlockNode(caller, *called.call), called_(&called), completion_(std::make_unique<Completion>(*this)) {}

CallNode::~CallNode() = default;

std::string CallNode::address() const { return instance().qualify("module." + block().name); }

Node& CallNode::completion() noexcept { return *completion_; }

Node& CallNode::result(std::string_view output) {
  const std::vector<OutputBlock>& outputs = called_->module->outputs;
  const OutputBlock* found = called_->module->find_output(output);
  const std::size_t position = found != nullptr ? found - outputs.data() : outputs.size();
  results_.resize(outputs.size() + 1);
  if (!results_[position]) {
    results_[position] = found != nullptr ? std::make_unique<Result>(*this, position, position + 1, false)
                                          : std::make_unique<Result>(*this, 0, outputs.size(), true);
  }
  return *results_[position];
}

void CallNode::attempt(Progress& progress) {
  const ModuleCall& call = block();
  Run& run = progress.run();
  const bool orders = !run.is(Purpose::infer);
  Scope scope(instance(), progress);
  scope.need(call.repetition.value);
  if (orders) {
    scope.need(call.depends_on);
    for (const PassedProvider& passed : call.providers) {
      scope.need(passed.in_parent.key);
    }
  }
  expansion_ = Expansion::evaluate(call.repetition.kind, call.repetition.value, scope);
  if (!expansion_) {
    return;
  }

  Dependencies depends_on;
  if (orders) {
    scope.add_after(call.depends_on, depends_on);
  }
  Dependencies shared = instance().after | depends_on;
  scope.add_after(call.repetition.value, shared, Scope::Which::shared);
  after = shared;
  scope.add_after(call.repetition.value, after, Scope::Which::own);
  if (expansion_->is_deferred()) {
    ModuleAddress deferred = instance().address();
    deferred.push_back({.name = call.name});
    return run.defer({.address = std::move(deferred), .range = call.repetition.value.range()});
  }

  const Dependencies read_after = instance().read_after | depends_on;
  children_.reserve(expansion_->size());
  for (std::size_t position = 0; position < expansion_->size(); ++position) {
    ModuleInstance& child = *children_.emplace_back(std::make_unique<ModuleInstance>(run, *called_, &instance()));
    child.key = expansion_->key(position);
    child.iteration = expansion_->iteration(position);
    child.read_after = read_after;
    child.after = shared;
    Scope(instance(), progress, &child.iteration).add_after(call.repetition.value, child.after, Scope::Which::own);
  }
}

}  // namespace costack::module::graph
