#include "stack/tofu_binary.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <costack/provider/tofu.hpp>
#include <costack/value/json.hpp>

#include "tofu/find.hpp"
#include "value/text.hpp"

namespace costack::stack {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> text_at(const Result<Value>& parameters, std::string_view key) {
  const Value* const found =
      parameters && parameters.value().is_object() ? parameters.value().as_object().find(key) : nullptr;
  return found != nullptr && found->is_string() ? std::optional<std::string>(found->as_string()) : std::nullopt;
}

}  // namespace

Result<fs::path> find_tofu_binary(const Parameterization& package, const fs::path& project_folder,
                                  std::vector<fs::path> folders) {
  const Result<Value> parameters = parse_json(package.value);
  const std::optional<std::string> source = text_at(parameters, "source");
  const std::optional<std::string> path = text_at(parameters, "path");
  if (!source || !path) {
    return Error::disclosed(Errc::invalid_argument, "the package's parameters are not those of costack::tofu_package");
  }
  if (path->empty()) {
    if (!project_folder.empty()) {
      std::ranges::copy(tofu::local_folders(project_folder), std::back_inserter(folders));
    }
    return find_tofu_provider({*source, package.version, std::move(folders)});
  }
  const fs::path binary = fs::absolute(project_folder / *path);
  if (std::error_code absent; !fs::is_regular_file(binary, absent)) {
    std::string message;
    detail::append_printable(message, "cannot find the provider " + *source + " at " + binary.string());
    return Error::disclosed(Errc::not_found,
                            message + ". Put its binary there, or give tofu_package no path to have it looked for");
  }
  return binary;
}

}  // namespace costack::stack
