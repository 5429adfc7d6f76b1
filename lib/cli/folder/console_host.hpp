#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include <costack/provider.hpp>

#include "cli/folder/folder.hpp"

namespace costack::cli {

/// For `eval`: gives each managed resource as the stack last recorded it, and calls the functions of providers, which
/// it never configures.
class ConsoleHost final : public module::UnknownHost, public OutlivesItsCoroutines {
 public:
  ConsoleHost(Folder& folder, engine::Snapshot state);

  Output<hcl::Value> resource(module::ResourceRequest request) override;
  Output<hcl::Value> call(module::FunctionRequest request) override;
  bool is_preview() override { return false; }

  /// Ends the providers that were started.
  [[nodiscard]] Output<void> close();

 private:
  using Started = Output<std::shared_ptr<Provider>>;

  [[nodiscard]] Started provider(const module::ProviderSource& source);

  Folder* folder_;
  std::unordered_map<std::string, Value> outputs_;
  std::map<module::ProviderSource, Started> providers_;
};

}  // namespace costack::cli
