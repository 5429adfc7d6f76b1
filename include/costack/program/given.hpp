#pragma once

#include <memory>
#include <source_location>
#include <string>
#include <utility>

#include <costack/program/detail/view.hpp>

namespace costack {

/// The properties that a hook or a transform is given. What is secret, unknown or depends on a resource stands in them
/// as an output, so it keeps its marks wherever it is put. The rest are plain values.
class GivenProperties : public Map {
 public:
  GivenProperties() noexcept = default;
  GivenProperties(Map properties, std::shared_ptr<detail::Session> session) noexcept
      : Map(std::move(properties)), session_(std::move(session)) {}

  /// One property, with the marks of all its parts. A missing one is null, which fits `std::optional`.
  template <class T = Value>
  [[nodiscard]] Output<T> get(const std::string& key,
                              std::source_location where = std::source_location::current()) const {
    const Value* found = find(key);
    return detail::resolve<T>(session_.get(), found != nullptr ? *found : Value(), key, where);
  }

 private:
  std::shared_ptr<detail::Session> session_;
};

}  // namespace costack
