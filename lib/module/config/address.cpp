#include "module/config/address.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include "hcl/syntax/parse.hpp"
#include "module/config/text.hpp"

namespace costack::module {
namespace {

constexpr std::string_view default_host = "registry.opentofu.org";

bool is_printable(std::int32_t code) noexcept {
  const utf8proc_category_t category = utf8proc_category(code);
  return code == ' ' || (category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS);
}

// As a string of the native syntax.
std::string quoted_key(std::string_view key) {
  constexpr std::string_view plain = "\n\r\t\"\\";
  constexpr std::string_view letters = "nrt\"\\";
  std::string out = "\"";
  while (!key.empty()) {
    std::int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(key.data()), key.size(), &code);
    if (const std::size_t found = plain.find(key[0]); found != std::string_view::npos) {
      out += {'\\', letters[found]};
    } else if (size < 0) {
      out += "\xef\xbf\xbd";
    } else if (!is_printable(code)) {
      out += code < 0x10000 ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
    } else {
      out.append(key.starts_with("${") || key.starts_with("%{") ? 1 : 0, key[0]).append(key.substr(0, size));
    }
    key.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
  return out + '"';
}

// Takes a traversal apart, name by name.
class Reader {
 public:
  explicit Reader(const hcl::Traversal& traversal) : traversal_(traversal) {}

  [[nodiscard]] bool done() const noexcept { return taken_ > traversal_.steps.size(); }

  hcl::Checked<std::string> name() {
    if (taken_++ == 0) {
      return traversal_.root;
    }
    if (taken_ - 2 >= traversal_.steps.size() || traversal_.steps[taken_ - 2].kind != hcl::Step::Kind::attribute) {
      return malformed();
    }
    return traversal_.steps[taken_ - 2].name;
  }

  hcl::Checked<InstanceKey> key() {
    if (done() || traversal_.steps[taken_ - 1].kind != hcl::Step::Kind::index) {
      return InstanceKey();
    }
    const hcl::Step& step = traversal_.steps[taken_++ - 1];
    if (step.key.is(hcl::Kind::string)) {
      return InstanceKey(std::string(step.key.as_string()));
    }
    if (const auto index = step.key.is(hcl::Kind::number) ? step.key.as_number().to_int64() : std::nullopt) {
      return InstanceKey(*index);
    }
    return hcl::error(step.range, "the key of an instance is a string or a whole number");
  }

  [[nodiscard]] hcl::Diagnostics malformed() const {
    return hcl::error(traversal_.range, "this is not the address of a resource or a module",
                      R"(Write one such as aws_vpc.main, aws_subnet.private[0] or module.network["east"].)");
  }

 private:
  const hcl::Traversal& traversal_;
  std::size_t taken_ = 0;
};

template <class Wanted>
hcl::Checked<Wanted> parse_as(std::string_view text, const char* what) {
  BOOST_OUTCOME_TRY(Address address, parse_address(text));
  if (auto* wanted = std::get_if<Wanted>(&address)) {
    return std::move(*wanted);
  }
  return hcl::error({}, hcl::quote(text) + " is not the address of a " + what);
}

}  // namespace

std::string to_string(const InstanceKey& key) {
  if (const auto* index = std::get_if<std::int64_t>(&key)) {
    return '[' + std::to_string(*index) + ']';
  }
  const auto* name = std::get_if<std::string>(&key);
  return name != nullptr ? '[' + quoted_key(*name) + ']' : std::string();
}

std::string to_string(const ModuleAddress& address) {
  std::string text;
  for (const ModuleStep& step : address) {
    text.append(text.empty() ? "module." : ".module.").append(step.name).append(to_string(step.key));
  }
  return text;
}

std::string to_string(const ResourceAddress& address) {
  std::string text = to_string(address.module);
  text += text.empty() ? "" : ".";
  text += address.mode == ResourceMode::data ? "data." : address.mode == ResourceMode::ephemeral ? "ephemeral." : "";
  return std::move(text.append(address.type).append(".").append(address.name).append(to_string(address.key)));
}

std::string to_string(const Address& address) {
  return std::visit([](const auto& which) { return to_string(which); }, address);
}

hcl::Checked<Address> to_address(const hcl::Traversal& traversal) {
  Reader reader(traversal);
  ResourceAddress address;
  BOOST_OUTCOME_TRY(address.type, reader.name());
  while (address.type == "module") {
    ModuleStep& step = address.module.emplace_back();
    BOOST_OUTCOME_TRY(step.name, reader.name());
    BOOST_OUTCOME_TRY(step.key, reader.key());
    if (reader.done()) {
      return Address(std::move(address.module));
    }
    BOOST_OUTCOME_TRY(address.type, reader.name());
  }
  if (address.type == "data" || address.type == "ephemeral") {
    address.mode = address.type == "data" ? ResourceMode::data : ResourceMode::ephemeral;
    BOOST_OUTCOME_TRY(address.type, reader.name());
  }
  BOOST_OUTCOME_TRY(address.name, reader.name());
  BOOST_OUTCOME_TRY(address.key, reader.key());
  if (!reader.done()) {
    return reader.malformed();
  }
  return Address(std::move(address));
}

hcl::Checked<Address> parse_address(std::string_view text) {
  if (text.empty()) {
    return Address();
  }
  const hcl::SourcePtr source = hcl::Source::make("address", std::string(text));
  BOOST_OUTCOME_TRY(const hcl::Traversal traversal, hcl::parse_traversal(*source));
  return to_address(traversal);
}

hcl::Checked<ModuleAddress> parse_module_address(std::string_view text) {
  return parse_as<ModuleAddress>(text, "module");
}

hcl::Checked<ResourceAddress> parse_resource_address(std::string_view text) {
  return parse_as<ResourceAddress>(text, "resource");
}

hcl::Checked<ProviderSource> ProviderSource::parse(std::string_view text) {
  const std::string lower = lowered(text);
  const std::vector<std::string_view> parts = split_at(lower, '/');
  ProviderSource source{.host = std::string(parts.size() > 2 ? parts[0] : default_host),
                        .publisher = std::string(parts.size() > 1 ? parts[parts.size() - 2] : "hashicorp"),
                        .type = std::string(parts.back())};
  if (parts.size() > 3 || !is_word(source.host, "-.:") || !is_word(source.publisher, "-_") ||
      !is_word(source.type, "-")) {
    return hcl::error({}, hcl::quote(text) + " is not the source of a provider",
                      R"(Write "PUBLISHER/TYPE" or "HOST/PUBLISHER/TYPE", in letters, digits and dashes.)");
  }
  return source;
}

ProviderSource ProviderSource::implied(std::string_view local_name) {
  if (local_name == "terraform") {
    return {"terraform.io", "builtin", "terraform"};
  }
  return {std::string(default_host), "hashicorp", lowered(local_name)};
}

bool ProviderSource::is_builtin() const noexcept {
  return host == "terraform.io" && publisher == "builtin" && type == "terraform";
}

std::string to_string(const ProviderSource& source) { return source.host + '/' + source.publisher + '/' + source.type; }

std::string to_string(const ProviderName& name) {
  return name.alias.empty() ? name.name : name.name + '.' + name.alias;
}

}  // namespace costack::module
