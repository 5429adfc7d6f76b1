#include "tofu/operation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "tofu/change.hpp"
#include "tofu/convert.hpp"
#include "tofu/msgpack.hpp"
#include "tofu/redact.hpp"
#include "value/text.hpp"

namespace costack::tofu {
namespace {

std::string describe(const CheckFailure& failure) {
  std::string text;
  detail::append_printable(text, failure.path.to_string());
  return text + (text.empty() ? "" : ": ") + failure.reason;
}

std::string describe(const std::vector<CheckFailure>& failures) {
  std::string text;
  for (const CheckFailure& failure : failures) {
    text += (text.empty() ? "" : "\n") + describe(failure);
  }
  return text;
}

}  // namespace

Operation::Operation(Session& session, std::string_view verb, std::string_view object)
    : session_(&session), action_(verb), config_(session.config()) {
  action_ += ' ';
  detail::append_printable(action_, object);
}

void Operation::require_configured() const {
  if (config_.is_null()) {
    throw error(Errc::misuse, "the provider is not configured");
  }
}

const Definition& Operation::find(Category category, std::string_view token) const {
  return attempt([&]() -> const Definition& { return session_->schema().find(category, token); });
}

void Operation::protect(const Value& value) {
  if (value.contains_secrets()) {
    protected_.push_back(value);
  }
}

Value Operation::accept(const Type& type, const Value& inputs, std::vector<CheckFailure>& failures) {
  protect(inputs);
  Value typed = attempt([&] { return to_typed(type, inputs, failures); });
  protect(to_inputs(type, typed));
  for (CheckFailure& failure : failures) {
    failure.path = visible(failure.path);
  }
  return typed;
}

Value Operation::accept(const Type& type, const Value& inputs) {
  std::vector<CheckFailure> failures;
  Value typed = accept(type, inputs, failures);
  if (!failures.empty()) {
    throw error(Errc::invalid_argument, describe(failures));
  }
  return typed;
}

std::string Operation::encode_meta(const Map& meta) {
  const std::optional<Type>& type = session_->schema().meta();
  if (!type && !meta.empty()) {
    throw error(Errc::invalid_argument, "the provider takes no provider_meta");
  }
  return type ? to_msgpack(*type, meta.empty() ? Value() : accept(*type, meta)) : "";
}

Value Operation::secrets() const {
  return config_.contains_secrets() || !protected_.empty() ? array_of(config_, protected_) : Value();
}

Output<std::string> Operation::send(const Method& method, const google::protobuf::MessageLite& request) const {
  return session_->plugin().call({method.in(session_->protocol()), request.SerializeAsString(), action_, secrets()});
}

Value Operation::decode(const Type& type, const proto::Encoded& encoded) const {
  try {
    if (!encoded.msgpack().empty()) {
      return without_write_only(type, from_msgpack(type, encoded.msgpack()));
    }
    return encoded.json().empty() ? Value()
                                  : without_write_only(type, from_state_json(type, parse_json(encoded.json()).value()));
  } catch (const Error& cause) {
    throw error(Errc::unavailable, fmt::format("the provider's reply does not fit its schema: {}", cause.what()));
  }
}

std::vector<CheckFailure> Operation::failures_in(const Diagnostics& diagnostics) {
  std::vector<CheckFailure> failures;
  for (const proto::Diagnostic& diagnostic : diagnostics) {
    CheckFailure failure{visible(to_path(diagnostic.attribute())),
                         quote(diagnostic.summary() + (diagnostic.detail().empty() ? "" : ": ") + diagnostic.detail())};
    if (diagnostic.severity() == proto::Diagnostic::WARNING) {
      warn(describe(failure));
    } else {
      failures.push_back(std::move(failure));
    }
  }
  return failures;
}

std::optional<Error> Operation::judge(const Diagnostics& diagnostics) {
  const std::vector<CheckFailure> failures = failures_in(diagnostics);
  return failures.empty() ? std::nullopt : std::optional(error(Errc::failed, describe(failures)));
}

std::string Operation::quote(const std::string& text) const { return redact(text, secrets()); }

PropertyPath Operation::visible(PropertyPath path) const {
  for (const Value& value : protected_) {
    path = visible_part(path, value);
  }
  return path;
}

Error Operation::error(Errc code, std::string_view reason) const {
  return Error::disclosed(code, fmt::format("cannot {}: {}", action_, reason));
}

Error Operation::provider_fault(std::string_view deed, const PropertyPath& place) const {
  return error(Errc::failed, describe({visible(place), fmt::format("the provider {}", deed)}));
}

PropertyPath to_path(const proto::Path& path) {
  std::vector<PropertyPath::Segment> segments;
  for (const proto::Path::Step& step : path.steps()) {
    if (step.has_element_key_int()) {
      segments.emplace_back(static_cast<std::size_t>(step.element_key_int()));
    } else {
      segments.emplace_back(step.has_attribute_name() ? step.attribute_name() : step.element_key_string());
    }
  }
  return PropertyPath(std::move(segments));
}

}  // namespace costack::tofu
