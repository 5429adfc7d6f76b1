#include <costack/async/detail/scope.hpp>
#include <costack/value/property_path.hpp>

#include "policy/hearing.hpp"
#include "program/resource_state.hpp"
#include "value/secrecy.hpp"

namespace costack {
namespace {

std::string unless_secret(std::string message) {
  return detail::current_is_secret() ? "[secret] (the message is withheld, as the check has read one)"
                                     : std::move(message);
}

}  // namespace

void Review::violation(std::string message) const {
  hearing_->report(unless_secret(std::move(message)), hearing_->subject());
}

void Review::violation(std::string message, const Resource& about) const {
  hearing_->report(unless_secret(std::move(message)), facts(about).urn);
}

void Review::fix(std::string_view path, Value value) const {
  if (hearing_->rule->check.of_stack) {
    throw Error::disclosed(Errc::misuse, "a check of the stack cannot fix anything", {});
  }
  if (value.contains_deferred()) {
    throw Error::disclosed(Errc::misuse, "a fix takes a plain value: await the outputs in it", {});
  }
  const Map before = hearing_->fixed.value_or(hearing_->subjects->front().properties);
  const PropertyPath place = PropertyPath::parse(path).value();
  // A fix that is already in place changes nothing, not even what is secret.
  if (const std::optional<Value> old = place.get(before); !old || old->unwrapped() != value) {
    const Value after = place.set(before, detail::current_is_secret() ? Value::secret(value) : value).value();
    hearing_->fixed = with_secrets_of(before, after.as_object());
  }
}

const ReviewedStack& Review::stack() const noexcept { return hearing_->rules->stack; }

const ResourceFacts& Review::facts(const Resource& resource) const {
  const DependencyId place = resource.state()->index - hearing_->first_subject;
  if (place >= hearing_->subjects->size()) {
    throw Error::disclosed(Errc::misuse, "that resource is not one that the check was given", {});
  }
  return (*hearing_->subjects)[place];
}

const Value& Review::setting_value(std::string_view name) const {
  const Value* found = hearing_->rule->settings.find(name);
  if (found == nullptr) {
    throw Error::disclosed(Errc::not_found, "the policy has no setting " + Value(name).to_string(), {});
  }
  return *found;
}

}  // namespace costack
