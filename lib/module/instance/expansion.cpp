#include "module/instance/expansion.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "hcl/eval/infer.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {
namespace {

using hcl::Value;
using enum Repetition::Kind;

hcl::Diagnostics refuse(std::string message, std::string detail = {}) {
  return hcl::error({}, std::move(message), std::move(detail));
}

}  // namespace

hcl::Checked<void> Expansion::read_count(const Value& given) {
  const hcl::Attempt<Value> number = hcl::convert(given, hcl::Type::number());
  if (number.has_error() || given.is_null()) {
    return refuse(fmt::format("count must be a number, not {}", given.is_null() ? "null" : given.type().describe()));
  }
  if (number.value().is_unknown()) {
    state_ = State::deferred;
    return success();
  }
  const hcl::Number wanted = number.value().as_number();
  if (!wanted.is_integer() || wanted.sign() < 0) {
    return refuse("count must be a whole number that is not negative");
  }
  if (wanted > hcl::Number(max_instances)) {
    return refuse(fmt::format("count must be at most {}", max_instances));
  }
  size_ = static_cast<std::size_t>(*wanted.to_int64());
  return success();
}

hcl::Checked<void> Expansion::read_enabled(const Value& given) {
  if (given.is_concealed()) {
    return refuse(fmt::format("enabled cannot be {}", given.is_sensitive() ? "sensitive" : "ephemeral"),
                  "Whether there is an instance would give it away.");
  }
  const hcl::Attempt<Value> truth = hcl::convert(given, hcl::Type::boolean());
  if (truth.has_error() || given.is_null()) {
    return refuse(fmt::format("enabled must be a bool, not {}", given.is_null() ? "null" : given.type().describe()));
  }
  if (truth.value().is_unknown()) {
    state_ = State::deferred;
  } else {
    size_ = truth.value().as_bool() ? 1 : 0;
  }
  return success();
}

hcl::Checked<void> Expansion::read_for_each(const Value& given, Tuples tuples) {
  if (given.is_concealed()) {
    return refuse(fmt::format("for_each cannot be {}", given.is_sensitive() ? "sensitive" : "ephemeral"),
                  "Its keys are part of addresses, which are shown and stored.");
  }
  const bool is_set = given.is(hcl::Kind::set);
  const bool fits = is_set ? given.type().element().is(hcl::Kind::string) || given.type().element().is_dynamic()
                           : is_mapping(given.kind()) || given.is(hcl::Kind::dynamic) ||
                                 (given.is(hcl::Kind::tuple) && tuples == Tuples::allowed);
  if (given.is_null() || !fits) {
    return refuse(fmt::format("for_each must be a map or a set of strings, not {}",
                              given.is_null() ? "null" : given.type().describe()),
                  !given.is_null() && !is_set && is_sequence(given.kind()) ? "toset() makes a set of a list." : "");
  }
  if (given.is_unknown() || (is_set && !given.is_wholly_known())) {
    state_ = State::deferred;
    return success();
  }
  if (is_set && std::ranges::any_of(given.elements(), &Value::is_null)) {
    return refuse("the set of for_each must not hold a null");
  }
  collection_ = given;
  size_ = given.size();
  return success();
}

std::optional<Expansion> Expansion::evaluate(Repetition::Kind kind, const Expr& expression, Scope& scope,
                                             Tuples tuples) {
  if (scope.progress().stopped()) {
    return std::nullopt;
  }
  Expansion expansion;
  expansion.kind_ = kind;
  if (kind == single) {
    return expansion;
  }
  const std::optional<Value> given = scope.value(expression);
  if (!given) {
    return std::nullopt;
  }
  const Run& run = scope.progress().run();
  const hcl::Checked<void> read = kind == count      ? expansion.read_count(*given)
                                  : kind == for_each ? expansion.read_for_each(*given, tuples)
                                                     : expansion.read_enabled(*given);
  if (read.has_error() && !run.is(Purpose::infer)) {
    scope.progress().report(read.error().located(expression.range()));
    return std::nullopt;
  }
  if (!run.is(Purpose::deploy)) {
    expansion.state_ = State::sample;
    expansion.size_ = 1;
    expansion.collection_ =
        run.is(Purpose::infer) && kind == for_each ? hcl::Union().add_elements(*given).value() : Value::unknown();
  } else if (expansion.is_deferred()) {
    expansion.size_ = 0;
  }
  return expansion;
}

InstanceKey Expansion::key(std::size_t position) const {
  if (is_sample() || !has_keys(kind_)) {
    return {};
  }
  if (kind_ == count) {
    return static_cast<std::int64_t>(position);
  }
  return std::string(collection_.key_at(position).as_string());
}

Iteration Expansion::iteration(std::size_t position) const {
  if (!has_keys(kind_)) {
    return {};
  }
  if (is_sample()) {
    return {Value::unknown(kind_ == count ? hcl::Type::number() : hcl::Type::string()).not_null(), collection_};
  }
  if (kind_ == count) {
    return {.key = Value::number(position)};
  }
  // A key has no origins: where it differs there is another instance, and this one does not change.
  const Value& element = collection_.elements()[position];
  return {collection_.key_at(position).unmarked(),
          collection_.is(hcl::Kind::set) ? element : element.marked(collection_.marks())};
}

std::optional<std::size_t> Expansion::find(const Value& key) const {
  if (state_ != State::known || !has_keys(kind_) || !key.is_present()) {
    return std::nullopt;
  }
  const hcl::Attempt<Value> index = hcl::convert(key, kind_ == count ? hcl::Type::number() : hcl::Type::string());
  if (index.has_error()) {
    return std::nullopt;
  }
  if (kind_ == count) {
    const auto position = static_cast<std::size_t>(index.value().as_number().to_int64().value_or(-1));
    return position < size_ ? std::optional(position) : std::nullopt;
  }
  const std::span<const Value> elements = collection_.elements();
  const std::string_view name = index.value().as_string();
  if (!collection_.is(hcl::Kind::set)) {
    const Value* found = collection_.find(name);
    return found != nullptr ? std::optional<std::size_t>(found - elements.data()) : std::nullopt;
  }
  const auto found = std::ranges::lower_bound(elements, name, {}, &Value::as_string);
  return found != elements.end() && found->as_string() == name ? std::optional<std::size_t>(found - elements.begin())
                                                               : std::nullopt;
}

Value Expansion::assemble(std::vector<Value> instances, const hcl::Type& type) const {
  // Not an unknown list: the instances make a tuple, which fits where a list would not.
  if (is_deferred()) {
    return Value::unknown();
  }
  if (is_sample()) {
    const hcl::Type& element = instances.front().type();
    return kind_ == enabled
               ? Value::unknown(element)
               : Value::unknown(kind_ == count ? hcl::Type::list(element) : hcl::Type::map(element)).not_null();
  }
  if (kind_ == count) {
    return Value::tuple(std::move(instances));
  }
  if (kind_ != for_each) {
    return instances.empty() ? Value::null(type) : std::move(instances.front());
  }
  std::vector<hcl::Entry> entries;
  entries.reserve(size_);
  for (std::size_t position = 0; position < size_; ++position) {
    entries.push_back({collection_.key_at(position).as_text(), std::move(instances[position])});
  }
  return Value::object(std::move(entries));
}

}  // namespace costack::module::graph
