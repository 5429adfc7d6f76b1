#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <costack/program/context.hpp>
#include <costack/sdk/object.hpp>

namespace costack::sdk {

namespace detail {
/// Null if there is none. Throws if a variable of the environment is malformed.
[[nodiscard]] Value value_of(const Preset& preset);
}  // namespace detail

/// What a package's generated `Config` reads from: the stack's configuration, and else the schema's defaults.
class Settings {
 protected:
  Settings(const Context& context, std::string_view package) : config_(context.config(std::string(package))) {}

  template <class T>
  [[nodiscard]] std::optional<T> get(std::string_view key, const Preset& preset, Where where) const {
    std::optional<T> found = config_.get<T>(key, where);
    return found ? std::move(found) : fallback<T>(key, preset);
  }

  template <class T>
  [[nodiscard]] std::optional<Output<T>> get_secret(std::string_view key, const Preset& preset, Where where) const {
    if (std::optional<Output<T>> found = config_.get_secret<T>(key, where)) {
      return found;
    }
    std::optional<T> value = fallback<T>(key, preset);
    return value ? std::optional(secret(std::move(*value), where)) : std::nullopt;
  }

 private:
  template <class T>
  [[nodiscard]] static std::optional<T> fallback(std::string_view key, const Preset& preset) {
    Decoder decoder(key);
    return detail::read<std::optional<T>>(detail::value_of(preset), decoder);
  }

  Config config_;
};

}  // namespace costack::sdk
