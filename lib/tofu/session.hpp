#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "tofu/plugin.hpp"
#include "tofu/schema.hpp"

namespace costack::tofu {

/// What the calls on one running provider share. Safe on any thread.
class Session {
 public:
  Session(std::unique_ptr<Plugin> plugin, Protocol protocol, Schema schema)
      : plugin_(std::move(plugin)), protocol_(protocol), schema_(std::move(schema)) {}

  [[nodiscard]] Plugin& plugin() const noexcept { return *plugin_; }
  [[nodiscard]] Protocol protocol() const noexcept { return protocol_; }
  [[nodiscard]] const Schema& schema() const noexcept { return schema_; }
  /// Random bytes that tell this process from any other.
  [[nodiscard]] const std::string& identity() const noexcept { return identity_; }

  /// True the first time only: a process holds one configuration.
  [[nodiscard]] bool begin_configuring() {
    const std::scoped_lock lock(mutex_);
    return !std::exchange(configuring_, true);
  }
  void set_config(Value config) {
    const std::scoped_lock lock(mutex_);
    config_ = std::move(config);
  }
  /// With its secrets marked. Null until the provider has accepted it.
  [[nodiscard]] Value config() const {
    const std::scoped_lock lock(mutex_);
    return config_;
  }

  /// Notes a state that this very process gave, and so need not upgrade. Only so many are remembered.
  void note_current(std::string_view opaque) {
    const std::size_t hash = std::hash<std::string_view>()(opaque);
    const std::scoped_lock lock(mutex_);
    if (current_.size() == most_current) {
      current_.clear();
    }
    current_.insert(hash);
  }
  [[nodiscard]] bool is_current(std::string_view opaque) const {
    const std::size_t hash = std::hash<std::string_view>()(opaque);
    const std::scoped_lock lock(mutex_);
    return current_.contains(hash);
  }

 private:
  static constexpr std::size_t most_current = 100'000;

  static std::string draw_identity() {
    std::random_device source;
    const std::array words{source(), source(), source()};
    return {reinterpret_cast<const char*>(words.data()), sizeof words};
  }

  std::unique_ptr<Plugin> plugin_;
  Protocol protocol_;
  Schema schema_;
  std::string identity_ = draw_identity();
  mutable std::mutex mutex_;
  bool configuring_ = false;
  Value config_;
  std::unordered_set<std::size_t> current_;
};

}  // namespace costack::tofu
