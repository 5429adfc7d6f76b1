#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <source_location>
#include <string>

#include <costack/program/resources.hpp>

#include "module/deploy/catalog.hpp"
#include "module/deploy/rules.hpp"
#include "module/instance/evaluation.hpp"
#include "program/session.hpp"

namespace costack::module {

/// What the modules of one run of a program share.
struct Shared {
  [[nodiscard]] static Shared& of(detail::Session& session);

  std::map<std::filesystem::path, Output<std::shared_ptr<const Rules>>> folders;
  std::map<std::pair<const Configuration*, ProviderSource>, ProviderCode> code;
  std::map<std::filesystem::path, Output<ProviderSchemaPtr>> schemas;  ///< By binary.
  std::set<const Configuration*> started;
  std::map<std::string, detail::ResourceState*> default_providers;  ///< By name.
};

/// A root module being deployed: the program itself, or one call from C++.
class Call {
 public:
  Call(detail::Session& deployment, detail::ResourceState& owner, std::source_location place);

  /// Starts to evaluate. Must be called in an internal scope.
  [[nodiscard]] static Output<Evaluation> start(std::shared_ptr<Call> call, std::shared_ptr<const Rules> rules,
                                                EvaluationOptions options);

  [[nodiscard]] bool is_root() const noexcept { return parent == session->root(); }
  [[nodiscard]] bool engine_has_modules() const noexcept { return session->deployment().features.modules; }
  /// Unlike `Context::is_preview`, this does not make an update run the program again after a preview with no changes.
  [[nodiscard]] bool plans() const noexcept { return session->deployment().preview; }
  [[nodiscard]] Resource handle(detail::ResourceState& resource) const;
  [[nodiscard]] std::string name_of(std::string_view address) const;

  /// Declares a child, which comes after `after`. With `terms` it is a resource or a provider, and else a record.
  detail::ResourceState& declare(std::string type, std::string name, Map inputs, ResourceOptions options,
                                 const std::vector<DependencyId>& after, std::optional<ModuleTerms> terms = {}) const;
  void log(Severity severity, std::string text, Urn about = {}) const;
  void warn(hcl::Diagnostic warning) const;

  detail::Session* session;
  detail::ResourceState* parent;
  std::source_location where;
  std::map<std::string, detail::ResourceState*> given_providers;  ///< By the module's name for each.
  std::shared_ptr<const Rules> rules;                             ///< This and the next are set by `start`.
  ModuleFacts facts;
};

/// An error at a place in a module.
[[nodiscard]] Error error_at(const hcl::Range& range, std::string message, std::string detail = {},
                             Errc code = Errc::invalid_argument);

}  // namespace costack::module
