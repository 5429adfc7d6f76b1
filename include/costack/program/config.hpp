#pragma once

#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>

#include <costack/async/values.hpp>
#include <costack/program/deployment.hpp>
#include <costack/value/codec.hpp>

namespace costack {

/// One namespace of a stack's configuration. A key that holds `:` names its own.
///
/// A string is taken as it is, and any other type from JSON. Each getter throws an `Error` that names the key and never
/// the value: if the value does not fit, if `get` or `require` meets a secret, or if a required key is not set.
class Config {
 public:
  Config(const Deployment& deployment, std::string name_space)
      : deployment_(&deployment), namespace_(std::move(name_space)) {}

  template <class T = std::string>
  [[nodiscard]] std::optional<T> get(std::string_view key,
                                     std::source_location where = std::source_location::current()) const {
    return read<T>(key, {.secret = false, .required = false, .where = where});
  }

  template <class T = std::string>
  [[nodiscard]] T require(std::string_view key, std::source_location where = std::source_location::current()) const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it throws if there is none.
    return *read<T>(key, {.secret = false, .required = true, .where = where});
  }

  /// Secret whether or not the key was set as one.
  template <class T = std::string>
  [[nodiscard]] std::optional<Output<T>> get_secret(
      std::string_view key, std::source_location where = std::source_location::current()) const {
    std::optional<T> value = read<T>(key, {.secret = true, .required = false, .where = where});
    return value ? std::optional(secret(std::move(*value), where)) : std::nullopt;
  }

  template <class T = std::string>
  [[nodiscard]] Output<T> require_secret(std::string_view key,
                                         std::source_location where = std::source_location::current()) const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it throws if there is none.
    return secret(*read<T>(key, {.secret = true, .required = true, .where = where}), where);
  }

 private:
  struct Request {
    bool secret;
    bool required;
    std::source_location where;
  };
  using Decode = std::function<Result<void>(const Value&, Decoder&)>;

  template <class T>
  [[nodiscard]] std::optional<T> read(std::string_view key, Request request) const {
    std::optional<T> found;
    read(key, request, std::is_same_v<T, std::string>, [&found](const Value& value, Decoder& decoder) -> Result<void> {
      BOOST_OUTCOME_TRY(T typed, from_value<T>(value, decoder));
      found = std::move(typed);
      return success();
    });
    return found;
  }

  void read(std::string_view key, Request request, bool as_text, const Decode& decode) const;

  const Deployment* deployment_;
  std::string namespace_;
};

}  // namespace costack
