// Turns the references in a schema's descriptions, `{{% ref #/resources/TOKEN/inputProperties/NAME %}}`, into C++
// names.

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "codegen/header.hpp"
#include "codegen/identifiers.hpp"
#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

constexpr std::string_view opening = "{{% ref ";
constexpr std::string_view closing = "%}}";

std::vector<std::string> steps_of(std::string_view pointer) {
  std::vector<std::string> steps;
  for (const auto range : std::views::split(pointer, '/')) {
    std::string& step = steps.emplace_back(range.begin(), range.end());
    for (std::size_t at = 0; (at = step.find("%2F", at)) != std::string::npos;) {
      step.replace(at, 3, "/");
    }
  }
  return steps;
}

/// Null if nothing is generated for it.
const Name* find_name(const Layout& layout, std::string_view sort, std::string_view token) {
  const schema::Package& package = layout.package;
  const void* item = package.provider;
  if (sort == "resources") {
    item = package.find_resource(token);
  } else if (sort == "functions") {
    item = package.find_function(token);
  } else if (sort != "provider") {
    const schema::Object* object = package.find_object(token);
    item = object != nullptr ? static_cast<const void*>(object) : package.find_enum(token);
  }
  return layout.unit_indices.contains(item) ? &layout.unit_of(item).name : nullptr;
}

std::string name_of(const Layout& layout, std::string_view target) {
  const std::size_t hash = std::min(target.find('#'), target.size());
  const std::vector<std::string> steps = steps_of(target.substr(std::min(hash + 2, target.size())));
  if (steps.empty()) {
    return std::string(target);
  }
  const std::size_t whole = steps.front() == "provider" ? 1 : 2;
  if (steps.size() > whole) {
    return snake_case(steps.back());
  }
  const Layout* owner = hash == 0 ? &layout : nullptr;
  for (const auto& other : layout.package.dependencies) {
    owner = target.starts_with("/" + other->name + "/") ? &layout.of(other.get()) : owner;
  }
  const Name* name = owner != nullptr ? find_name(*owner, steps.front(), steps.back()) : nullptr;
  return name != nullptr ? fmt::format("{}::{}", name->space, name->stem) : steps.back();
}

}  // namespace

std::string Header::comment(std::string_view text, std::string_view indent) const {
  std::string resolved;
  for (std::size_t start = 0; (start = text.find(opening)) != std::string_view::npos;) {
    const std::size_t end = text.find(closing, start + opening.size());
    if (end == std::string_view::npos) {
      break;
    }
    const std::string_view target = text.substr(start + opening.size(), end - start - opening.size());
    resolved += fmt::format("{}`{}`", text.substr(0, start), name_of(layout, target.substr(0, target.find(' '))));
    text.remove_prefix(end + closing.size());
  }
  return codegen::comment(resolved.append(text), indent);
}

}  // namespace costack::codegen
