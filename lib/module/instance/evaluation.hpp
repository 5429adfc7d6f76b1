#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <costack/async/output.hpp>

#include "module/instance/host.hpp"

namespace costack {
class Runtime;
}

namespace costack::module {

/// The most instances that one `count` may make.
inline constexpr std::size_t max_instances = 1'000'000;

enum class Purpose {
  deploy,
  /// To find what is wrong whatever the inputs. Every variable reads as an unknown, and each repeated block is checked
  /// once, with an unknown key. Nothing is deferred.
  validate,
  /// To find types, in `hcl::Mode::infer`. Nothing fails: what would is unknown. A block with `count` is an unknown
  /// list, and one with `for_each` an unknown map.
  infer,
};

struct EvaluationOptions {
  Purpose purpose = Purpose::deploy;
  /// For the root's variables, in the place of `Configuration::variables` of the same name. An unknown end is an
  /// unknown value, and a secret one is sensitive. What uses one comes after its dependencies.
  /// Unless the purpose is to deploy, a variable that is given neither way is unknown, even if it has a default.
  std::map<std::string, Output<hcl::Value>, std::less<>> inputs{};
  /// The root is called from C++, so as in any child module its outputs may be ephemeral, and may hold sensitive values
  /// without saying so.
  bool called = false;
  std::string workspace = "default";
  /// `path.cwd`. Empty: the root's folder.
  std::string working_folder{};
  /// What `plantimestamp` gives. Without it, that is unknown.
  std::optional<std::chrono::system_clock::time_point> plan_time{};
};

class Run;

/// A root module being evaluated, with all that it calls. Every variable, local, resource, provider configuration,
/// output and check is evaluated once, as soon as what it refers to has been, whether or not anything refers to it.
///
/// A cheap handle, for use inside the runtime. Dropping it cancels nothing.
class Evaluation {
 public:
  /// Starts the work. The host is kept for as long as any of that is pending, or a handle lives.
  Evaluation(Runtime& runtime, std::shared_ptr<const Configuration> configuration, std::shared_ptr<Host> host,
             EvaluationOptions options = {});

  /// Ends when everything has been evaluated, and fails with the first error if there was any. That error counts as
  /// handled, since the host has had it.
  [[nodiscard]] Output<void> done() const;

  /// An output of the root. It is never unknown or secret itself: those marks are inside the value. Its dependencies
  /// are what it comes after. Fails if it or anything that it needs did, or there is no such output.
  [[nodiscard]] Output<hcl::Value> output(std::string name) const;

  /// An expression as if it stood in the root module. Its own errors are the answer, and do not fail the evaluation.
  /// The caller keeps its source alive until then.
  [[nodiscard]] Output<hcl::Checked<hcl::Value>> evaluate(hcl::ExpressionPtr expression) const;

  /// The errors and warnings so far, each once, however many instances have it. Safe outside the runtime once `done`
  /// has ended.
  [[nodiscard]] const hcl::Diagnostics& diagnostics() const noexcept;

 private:
  std::shared_ptr<Run> run_;
  Output<void> done_;
};

}  // namespace costack::module
