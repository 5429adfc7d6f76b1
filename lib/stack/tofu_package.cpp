#include <algorithm>
#include <cctype>

#include <costack/tofu_package.hpp>
#include <costack/value/json.hpp>
#include <costack/value/version.hpp>

#include "stack/tofu_binary.hpp"

namespace costack {

Package tofu_package(const std::string& source, const std::string& version, const std::string& path) {
  std::string name = source.substr(source.rfind('/') + 1);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    throw Error::disclosed(Errc::invalid_argument, "a provider's source is [[HOST/]NAMESPACE/]NAME");
  }
  const Result<Version> exact = Version::parse(version);
  if (!exact) {
    throw exact.error().disclosed_context("the provider " + name + " needs an exact version");
  }
  return {.name = std::string(stack::tofu_base_plugin),
          .version = COSTACK_VERSION,
          .parameterization = Parameterization{name, exact.value().to_string(),
                                               to_json(Map{{"path", path}, {"source", source}}).value()},
          .deletes_first = true};
}

}  // namespace costack
