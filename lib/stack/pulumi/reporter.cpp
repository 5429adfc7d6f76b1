#include "stack/pulumi/reporter.hpp"

#include <utility>

namespace costack::pulumi {

Reporter::Reporter(Runtime& runtime, std::function<void(const Event&)> on_event)
    : runtime_(&runtime), on_event_(std::make_shared<std::function<void(const Event&)>>(std::move(on_event))) {}

void Reporter::tell(Event event) {
  if (*on_event_) {
    runtime_->spawn([on_event = on_event_, event = std::move(event)] { (*on_event)(event); });
  }
}

void Reporter::fail(const Error& error, const Urn& urn) {
  summary.errors.push_back(error);
  tell(Message{Severity::error, error.describe(), urn});
}

Output<void> Reporter::heard() {
  return runtime_->spawn([] {});
}

void Reporter::learn(const Map& properties) {
  for (const auto& [name, value] : properties) {
    if (value.contains_secrets()) {
      secret_holders_.push_back(value);
    }
  }
}

std::string Reporter::masked(const std::string& text) const { return SecretFilter({{"", secret_holders_}})(text); }

}  // namespace costack::pulumi
