#include "pcl/packages.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/functions.hpp>
#include <costack/value/version.hpp>

#include "pcl/builder.hpp"
#include "value/base64.hpp"

namespace costack::pcl {
namespace {

constexpr std::string_view provider_prefix = "pulumi:providers:";

std::string package_of(const std::string& token) {
  return token.starts_with(provider_prefix) ? token.substr(provider_prefix.size()) : token.substr(0, token.find(':'));
}

std::string text_of(const hcl::Body& body, std::string_view name) {
  const hcl::Attribute* attribute = body.find(name);
  return attribute != nullptr ? literal_text(*attribute->value) : "";
}

std::string version_of(const hcl::Body& body, std::string_view name) {
  std::string version = text_of(body, name);
  if (!version.empty() && !Version::parse(version)) {
    fail(body.find(name)->value->range, "this is no version of the form 1.2.3");
  }
  return version;
}

hcl::Body checked(const hcl::Body& body, const hcl::BodySchema& rules) {
  hcl::Diagnostics problems;
  hcl::Body kept = hcl::split(body, rules, problems);
  if (problems.has_errors()) {
    throw Fault{problems};
  }
  return kept;
}

// A token may leave out the part of its module that the schema's format drops: `aws:s3:Bucket`.
template <class Item>
const Item& find_item(const schema::Package& package, const std::vector<const Item*>& items, const Item* exact,
                      const std::string& token, const hcl::Range& range, std::string_view what) {
  const std::vector<std::string> parts = fn::split(":", token);
  const auto is_meant = [&](const Item* item) {
    const auto module =
        schema::token_name(item->token) == parts[2] ? package.modules.find(item->token) : package.modules.end();
    return module != package.modules.end() && (module->second.empty() ? "index" : module->second) == parts[1];
  };
  if (const auto found = exact == nullptr ? std::ranges::find_if(items, is_meant) : items.end(); found != items.end()) {
    exact = *found;
  }
  if (exact == nullptr) {
    std::vector<std::string_view> tokens;
    tokens.reserve(items.size());
    for (const Item* item : items) {
      tokens.emplace_back(item->token);
    }
    fail(range, fmt::format("the package {} has no {} {}", hcl::quote(package.name), what, hcl::quote(token)),
         hcl::suggest(token, tokens));
  }
  if (exact->is_overlay) {
    fail(range,
         fmt::format("the {} {} is written by hand for other languages, and C++ lacks it", what, hcl::quote(token)));
  }
  return *exact;
}

}  // namespace

std::string literal_text(const hcl::Expression& expression) {
  const auto* literal = expression.as<hcl::Literal>();
  if (literal == nullptr || !literal->value.is(hcl::Kind::string) || !literal->value.is_present()) {
    fail(expression.range, "this must be a string, with nothing to interpolate");
  }
  return std::string(literal->value.as_string());
}

std::string full_token(const std::string& token, const hcl::Range& range) {
  const std::vector<std::string> parts = fn::split(":", token);
  if (parts.size() < 2 || parts.size() > 3 || parts.front().empty() || parts.back().empty()) {
    fail(range, fmt::format("{} is no token of the form package:module:name", hcl::quote(token)));
  }
  return fmt::format("{}:{}:{}", parts.front(), parts.size() == 2 || parts[1].empty() ? "index" : parts[1],
                     parts.back());
}

void Packages::declare(const hcl::Block& block) {
  const hcl::Body body =
      checked(*block.body, {.attributes = {{"baseProviderName"}, {"baseProviderVersion"}, {"baseProviderDownloadUrl"}},
                            .blocks = {{"parameterization"}}});
  Package plugin{.name = text_of(body, "baseProviderName"),
                 .version = version_of(body, "baseProviderVersion"),
                 .download_url = text_of(body, "baseProviderDownloadUrl")};
  plugin.name = plugin.name.empty() && block.labels.size() == 1 ? block.labels.front().text : plugin.name;
  if (plugin.name.empty() || block.labels.size() > 1 || body.blocks.size() > 1) {
    fail(block.range, "a package needs a baseProviderName, and has at most one label and one parameterization");
  }
  for (const hcl::Block& inner : body.blocks) {
    const hcl::Body own = checked(*inner.body, {.attributes = {{"name", true}, {"version", true}, {"value", true}}});
    const std::optional<std::string> value = from_base64(text_of(own, "value"));
    if (!value) {
      fail(own.find("value")->value->range, "this is not base64");
    }
    plugin.parameterization = {text_of(own, "name"), version_of(own, "version"), *value};
  }
  const std::string name = plugin.parameterization ? plugin.parameterization->name : plugin.name;
  if (declared_.try_emplace(name, plugin).first->second != plugin) {
    fail(block.range, fmt::format("the package {} is declared twice, and differently", hcl::quote(name)));
  }
}

void Packages::note_version(const hcl::Block& resource) {
  std::string version;
  for (const hcl::Block& options : resource.body->blocks) {
    const hcl::Attribute* given = options.body->find("version");
    if (given != nullptr && given->value->as<hcl::Literal>() != nullptr) {
      version = version_of(*options.body, "version");
    }
  }
  std::string& agreed = versions_.try_emplace(package_of(resource.labels.at(1).text), version).first->second;
  agreed = agreed == version ? version : "";
}

const schema::Package& Packages::load(const std::string& name, const hcl::Range& range) {
  const auto [entry, is_new] = loaded_.try_emplace(name);
  if (is_new) {
    Package plugin{.name = name, .version = versions_[name]};
    // An extension shares the provider of its base.
    for (const auto& [own, other] : declared_) {
      if (other.name == name && plugin.version.empty()) {
        plugin = {.name = name, .version = other.version, .download_url = other.download_url};
      }
    }
    const auto found = declared_.find(name);
    const auto package = environment_.load(found != declared_.end() ? found->second : plugin);
    if (!package) {
      fail(range, fmt::format("cannot load the package {}", hcl::quote(name)), package.error().what());
    }
    entry->second = package.value();
  }
  if (entry->second == nullptr) {
    throw Fault{};
  }
  return *entry->second;
}

const schema::Resource& Packages::resource(const std::string& token, const hcl::Range& range) {
  const schema::Package& package = load(package_of(token), range);
  if (!token.starts_with(provider_prefix)) {
    return find_item(package, package.resources, package.find_resource(token), token, range, "resource");
  }
  if (package.plugin.extension) {
    fail(range,
         fmt::format("an extension has no provider of its own: use that of {}", hcl::quote(package.plugin.name)));
  }
  return *package.provider;
}

const schema::Function& Packages::function(const std::string& token, const hcl::Range& range) {
  using Sort = schema::Function::Kind;
  const schema::Package& package = load(package_of(token), range);
  const schema::Function& found =
      find_item(package, package.functions, package.find_function(token), token, range, "function");
  if (found.kind == Sort::method || found.kind == Sort::ephemeral) {
    fail(range, fmt::format("{} cannot be invoked", hcl::quote(token)), found.kind == Sort::method ? "Use call." : "");
  }
  return found;
}

std::vector<std::shared_ptr<const schema::Package>> Packages::loaded() const {
  std::vector<std::shared_ptr<const schema::Package>> all;
  for (const auto& [name, package] : loaded_) {
    if (package != nullptr) {
      all.push_back(package);
    }
  }
  return all;
}

}  // namespace costack::pcl
