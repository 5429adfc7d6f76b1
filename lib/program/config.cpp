#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include <costack/async/detail/scope.hpp>
#include <costack/program/config.hpp>
#include <costack/value/json.hpp>

namespace costack {
namespace {

// People type `True`, and YAML takes it.
Result<Value> parse_setting(const std::string& text) {
  Result<Value> parsed = parse_json(text);
  if (parsed.has_error()) {
    if (Result<Value> lowered = parse_json(boost::algorithm::to_lower_copy(text));
        lowered && lowered.value().is_bool()) {
      return lowered;
    }
  }
  return parsed;
}

}  // namespace

void Config::read(std::string_view key, Request request, bool as_text, const Decode& decode) const {
  const std::string name =
      key.find(':') == std::string_view::npos ? fmt::format("{}:{}", namespace_, key) : std::string(key);
  // The key may have been made from the secret.
  const std::string_view shown = detail::current_is_secret() ? std::string_view("[secret]") : name;
  const auto found = deployment_->config.find(name);
  if (found == deployment_->config.end()) {
    if (request.required) {
      throw Error::disclosed(Errc::not_found,
                             fmt::format("the configuration key {} is not set. Set it with `config set {}{} VALUE`, a "
                                         "command of this program and of pulumi",
                                         shown, request.secret ? "--secret " : "", shown),
                             request.where);
    }
    return;
  }
  if (!request.secret && deployment_->secret_config_keys.contains(name)) {
    throw Error::disclosed(
        Errc::misuse,
        fmt::format("the configuration key {} is secret, so read it with get_secret or require_secret", shown),
        request.where);
  }

  const auto attempt = [&](const Value& value) -> Result<void> {
    Decoder decoder;
    const Decoder::Step hidden(decoder, request.secret ? Value::secret({}) : Value());
    try {
      return decode(value, decoder);
    } catch (...) {
      return Error::from_current_exception(request.where);
    }
  };
  const Value text = found->second;
  const Result<Value> parsed = as_text ? text : parse_setting(found->second);
  const Result<void> outcome = parsed ? attempt(parsed.value()) : Result<void>(parsed.error());
  // An enum or a variant may want the bare text.
  if (outcome.has_error() && attempt(text).has_error()) {
    const Error cause = request.secret ? outcome.error().redacted() : outcome.error();
    throw cause.disclosed_context(fmt::format("the configuration key {} does not fit its type", shown), request.where);
  }
}

}  // namespace costack
