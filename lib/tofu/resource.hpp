#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tofu/operation.hpp"

namespace costack::tofu {

/// An object as its provider has it. The value is typed, and null if there is no object.
struct Object {
  Value value{};
  std::string private_bytes{};
};

struct Plan {
  Object object{};
  Value config{};  ///< What was planned from, with ignored changes left out.
  std::vector<PropertyPath> replace{};
  /// Which process was asked, and exactly what. Empty if the plan cannot stand in for a later one.
  std::string origin{};
};

/// An operation on one managed resource: the steps of OpenTofu's lifecycle.
class ResourceOperation : public Operation, public OutlivesItsCoroutines {
 public:
  ResourceOperation(Session& session, std::string_view verb, const std::string& token, const Map& meta);

  [[nodiscard]] const Type& type() const noexcept { return definition_.type; }

  /// Makes results secret wherever `pattern` is.
  void follow_secrets(const Value& pattern);
  /// A typed value as outputs.
  [[nodiscard]] Value outputs_of(const Value& value) const;
  /// A typed value as the inputs that would configure it.
  [[nodiscard]] Map inputs_of(const Value& value) const;
  /// Empty if there is no object.
  [[nodiscard]] std::optional<ObjectState> state_of(const Object& object) const;

  /// Brings a stored state up to the provider's schema.
  [[nodiscard]] Output<Object> load(ObjectState state);
  [[nodiscard]] Output<Object> refresh(Object object);
  /// A stub, to be refreshed.
  [[nodiscard]] Output<Object> find_by_id(std::string id);
  /// A null `config` plans a removal. If `earlier` is this process's answer to the very same question, it is the plan.
  [[nodiscard]] Output<Plan> plan(Object prior, Value config, std::vector<PropertyPath> ignored,
                                  std::optional<Plan> earlier = {});
  /// A plan that forces no replacement, as the bytes that `diff` gives.
  [[nodiscard]] std::string keep(Plan plan) const;
  /// The inverse, but for the plan's `config`. Empty if `kept` is.
  [[nodiscard]] std::optional<Plan> recall(const std::string& kept) const;
  [[nodiscard]] Output<ChangeReply> apply(Value prior, Plan plan);

 private:
  [[nodiscard]] Value with_secrets(Value value) const;
  [[nodiscard]] Value decode_known(const proto::Encoded& encoded) const;
  [[nodiscard]] std::vector<PropertyPath> forcing(const proto::PlanReply& reply, const Value& prior,
                                                  const Value& planned);
  [[nodiscard]] ChangeReply conclude(const proto::ApplyReply& reply, const Value& planned);

  const Definition& definition_;
  std::string meta_;
  Array patterns_;
};

}  // namespace costack::tofu
