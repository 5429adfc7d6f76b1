#include "stack/process_pool.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace costack::stack {
namespace {

// Many providers keep something of every call, and in a busy service a process might never lose its last run.
constexpr std::size_t most_admissions = 500;

bool same_stack(const Urn& left, const Urn& right) noexcept {
  return left.project() == right.project() && left.stack() == right.stack();
}

// Checking adds defaults and converts types. A pair that differs in a string is not worth waiting for.
bool may_be_one_config(const Map& left, const Map& right) {
  return std::ranges::none_of(left, [&right](const Map::value_type& entry) {
    const Value* const other = right.find(entry.first);
    return other != nullptr && other->unwrapped().is_string() && entry.second.unwrapped().is_string() &&
           other->unwrapped() != entry.second.unwrapped();
  });
}

}  // namespace

struct ProcessPool::Process {
  struct Waiter {
    bool same_config;
    Promise<Verdict> verdict;
  };

  // What is stored of a configuration is no match: it lacks the write-only values, which may be credentials.
  [[nodiscard]] bool has(const Map& config) const { return config == given || config == checked; }

  // A Pulumi plugin tells resources apart by URN, and stacks in two state folders can have the same ones.
  [[nodiscard]] bool would_confuse(const Holder& newcomer) const {
    return launch.kind == Launch::Kind::pulumi && std::ranges::any_of(holds, [&newcomer](const Hold& hold) {
             return hold->run != newcomer.run && same_stack(hold->urn, newcomer.urn);
           });
  }

  [[nodiscard]] Hold concerned_by(const Urn& urn) const {
    // The plugin knows one provider's URN, and uses it for all that it serves.
    const bool of_a_resource = !urn.empty() && !urn.type().starts_with("pulumi:providers:");
    const auto found = std::ranges::find_if(
        holds, [&](const Hold& hold) { return !was_shared || (of_a_resource && same_stack(hold->urn, urn)); });
    return found != holds.end() ? *found : nullptr;
  }

  Launch launch{};
  Map given{};
  std::optional<Map> checked{};
  std::shared_ptr<Provider> provider{};  ///< Once it is configured.
  Warnings warnings{};
  std::vector<Hold> holds{};
  std::set<std::uint64_t> stopping_runs{};
  bool was_shared = false;
  std::size_t admissions = 1;
  std::vector<Waiter> waiters{};
};

ProcessPool::Admission ProcessPool::admit(const Launch& launch, const Map& config, const Hold& hold,
                                          const Promise<Verdict>& verdict) {
  const std::scoped_lock lock(mutex_);
  Process* starting = nullptr;
  for (const std::shared_ptr<Process>& process : open_) {
    if (process->admissions == most_admissions || process->launch != launch || process->would_confuse(*hold)) {
      continue;
    }
    if (process->provider && process->has(config)) {
      process->was_shared |= process->holds.front()->run != hold->run;
      process->holds.push_back(hold);
      ++process->admissions;
      return {process, process->provider, process->warnings};
    }
    if (process->has(config) || (!process->checked && may_be_one_config(process->given, config))) {
      starting = process.get();
    }
  }
  if (starting != nullptr) {
    starting->waiters.push_back({starting->has(config), verdict});
    return {};
  }
  return {open_.emplace_back(std::make_shared<Process>(Process{.launch = launch, .given = config, .holds = {hold}}))};
}

void ProcessPool::checked(Process& process, const Map& config) {
  {
    const std::scoped_lock lock(mutex_);
    process.checked = config;
  }
  wake(process);
}

void ProcessPool::configured(Process& process, std::shared_ptr<Provider> provider, Warnings warnings) {
  {
    const std::scoped_lock lock(mutex_);
    process.provider = std::move(provider);
    process.warnings = std::move(warnings);
  }
  wake(process);
}

void ProcessPool::refused(Process& process, const Result<CheckReply>& cause) {
  std::unique_lock lock(mutex_);
  erase(process);
  const std::vector<Process::Waiter> waiters = std::exchange(process.waiters, {});
  lock.unlock();
  for (const auto& [same_config, verdict] : waiters) {
    if (!same_config || (cause.has_error() && cause.error().code() == Errc::cancelled)) {
      verdict.resolve(std::nullopt);
    } else if (cause.has_error()) {
      verdict.reject(cause.error());
    } else {
      verdict.resolve(cause.value());
    }
  }
}

void ProcessPool::withdraw(Process& process) {
  const std::scoped_lock lock(mutex_);
  erase(process);
}

bool ProcessPool::may_stop(Process& process, const Hold& hold) {
  const std::scoped_lock lock(mutex_);
  process.stopping_runs.insert(hold->run);
  const auto is_stopping = [&process](const Hold& other) { return process.stopping_runs.contains(other->run); };
  if (process.holds.empty() || !std::ranges::all_of(process.holds, is_stopping)) {
    return false;
  }
  erase(process);
  return true;
}

bool ProcessPool::leave(Process& process, const Hold& hold) {
  {
    const std::scoped_lock lock(mutex_);
    if (std::erase(process.holds, hold) == 0 || !process.holds.empty()) {
      return false;
    }
    erase(process);
  }
  wake(process);
  return true;
}

engine::ProviderSource::Log ProcessPool::log_of(const std::shared_ptr<Process>& process) {
  return [self = shared_from_this(), weak = std::weak_ptr(process)](Severity severity, std::string message, Urn urn) {
    if (const std::shared_ptr<Process> speaker = weak.lock()) {
      std::unique_lock lock(self->mutex_);
      const Hold hold = speaker->concerned_by(urn);
      lock.unlock();
      if (hold) {
        hold->log(severity, std::move(message), std::move(urn));
      }
    }
  };
}

void ProcessPool::erase(const Process& process) {
  std::erase_if(open_, [&process](const std::shared_ptr<Process>& other) { return other.get() == &process; });
}

void ProcessPool::wake(Process& process) {
  std::unique_lock lock(mutex_);
  const std::vector<Process::Waiter> waiters = std::exchange(process.waiters, {});
  lock.unlock();
  for (const Process::Waiter& waiter : waiters) {
    waiter.verdict.resolve(std::nullopt);
  }
}

}  // namespace costack::stack
