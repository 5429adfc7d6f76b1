#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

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
  const auto found = deployment_->config.find(name);
  if (found == deployment_->config.end()) {
    if (request.required) {
      throw Error::disclosed(
          Errc::not_found,
          fmt::format("the configuration key {} is not set. Set it with `pulumi config set {}{} VALUE`", name,
                      request.secret ? "--secret " : "", name),
          request.where);
    }
    return;
  }
  if (!request.secret && deployment_->secret_config_keys.contains(name)) {
    throw Error::disclosed(
        Errc::misuse,
        fmt::format("the configuration key {} is secret, so read it with get_secret or require_secret", name),
        request.where);
  }

  const auto attempt = [&](const Value& value) {
    Decoder decoder;
    const Decoder::Step hidden(decoder, request.secret ? Value::secret({}) : Value());
    const Result<void> result = decode(value, decoder);
    return request.secret && result.has_error() ? Result<void>(result.error().redacted()) : result;
  };
  const Value text = found->second;
  const Result<Value> parsed = as_text ? text : parse_setting(found->second);
  const Result<void> outcome = parsed ? attempt(parsed.value()) : Result<void>(parsed.error());
  // An enum or a variant may want the bare text.
  if (outcome.has_error() && attempt(text).has_error()) {
    throw outcome.error().disclosed_context(fmt::format("the configuration key {} does not fit its type", name),
                                            request.where);
  }
}

}  // namespace costack
