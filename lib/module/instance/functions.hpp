#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hcl/eval/function.hpp"
#include "hcl/functions/library.hpp"
#include "module/instance/providers.hpp"

namespace costack::module::graph {

/// The provider and the function that `provider::NAME::FUNCTION` or `provider::NAME::ALIAS::FUNCTION` names.
[[nodiscard]] std::optional<FunctionUse> parse_provider_function(std::string_view name);

/// The built-in functions, and those of providers. Evaluation is synchronous, so a provider's function that has no
/// answer yet gives an unknown and tells the caller what to wait for before it evaluates again.
class Functions {
 public:
  Functions(const Schemas& schemas, hcl::LibrarySettings settings);
  ~Functions();

  /// Null if there is none.
  [[nodiscard]] const hcl::Function* find(const Module& from, std::string_view name);

  /// The scope that is evaluating.
  Scope* caller = nullptr;

 private:
  class CallNode;
  using CallKey = std::tuple<ProviderChoice, const tofu::Definition*, std::string>;

  [[nodiscard]] const hcl::Function* find_provided(const Module& from, std::string_view name);
  [[nodiscard]] const hcl::Function& replaying(const hcl::Function& impure);
  [[nodiscard]] hcl::Attempt<hcl::Value> call(const ProviderName& provider, FunctionRequest request,
                                              hcl::Arguments arguments);

  const Schemas* schemas_;
  hcl::Library library_;
  std::map<std::pair<const Module*, std::string>, hcl::Function> provided_;
  std::map<const hcl::Function*, hcl::Function> replaying_;
  std::map<CallKey, std::vector<std::unique_ptr<CallNode>>> calls_;
};

}  // namespace costack::module::graph
