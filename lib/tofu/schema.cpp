#include "tofu/schema.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "tofu/proto/plugin.pb.h"
#include "value/text.hpp"

namespace costack::tofu {
namespace {

using enum Type::Kind;
using Repeated = google::protobuf::RepeatedPtrField<std::string>;

// Both in the order of `Category`.
constexpr std::array<std::string_view, 4> modules{"index", "data", "ephemeral", "function"};
constexpr std::array<std::string_view, 4> nouns{"resource type", "data source", "ephemeral resource", "function"};

template <class Message>
Message parse(std::string_view bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw Error::disclosed(Errc::invalid_argument, "the provider's schema is malformed");
  }
  return message;
}

Type type_from(const std::string& json) { return parse_type(parse_json(json).value()); }

bool holds_dynamic(const Type& type) {
  return type.kind == dynamic || std::any_of(type.members.begin(), type.members.end(),
                                             [](const Member& member) { return holds_dynamic(member.type); });
}

Type collection(Type::Kind kind, Member element) {
  Type type{.kind = kind, .structured = element.type.structured};
  type.members.push_back(std::move(element));
  return type;
}

Type nest(proto::Nesting nesting, Member element) {
  switch (nesting) {
    case proto::LIST:
      return collection(list, std::move(element));
    case proto::SET:
      return collection(set, std::move(element));
    case proto::MAP:
      return collection(map, std::move(element));
    default:
      return std::move(element.type);
  }
}

class Decoding {
 public:
  explicit Decoding(Protocol protocol, bool documented = false) : protocol_(protocol), documented_(documented) {}

  [[nodiscard]] Definition definition(Category category, std::string_view bytes, std::string name) const {
    Definition decoded = category == Category::function ? function(bytes) : definition(bytes);
    decoded.name = std::move(name);
    return decoded;
  }

  [[nodiscard]] Definition definition(std::string_view bytes) const {
    const auto schema = parse<proto::VersionedBlock>(bytes);
    Member root = block(schema.block(), 0);
    return {.version = schema.version(), .type = std::move(root.type), .documentation = std::move(root.documentation)};
  }

 private:
  [[nodiscard]] std::shared_ptr<const Documentation> document(const std::string& description, bool deprecated = false,
                                                              const std::string& reason = {}) const {
    if (!documented_ || (description.empty() && !deprecated)) {
      return nullptr;
    }
    return std::make_shared<const Documentation>(
        Documentation{description, deprecated ? std::optional(reason) : std::nullopt});
  }

  [[nodiscard]] Definition function(std::string_view bytes) const {
    const auto signature = parse<proto::Signature>(bytes);
    Definition decoded{
        .type = {.kind = tuple},
        .documentation = document(signature.description().empty() ? signature.summary() : signature.description(),
                                  !signature.deprecation_message().empty(), signature.deprecation_message()),
        .variadic = signature.has_variadic_parameter(),
        .result = type_from(signature.return_().type())};
    const auto add = [&](const proto::Signature::Parameter& parameter) {
      decoded.type.members.push_back({.name = parameter.name(),
                                      .type = type_from(parameter.type()),
                                      .required = !parameter.allow_null_value(),
                                      .documentation = document(parameter.description())});
      decoded.takes_unknowns.push_back(parameter.allow_unknown_values());
    };
    std::for_each(signature.parameters().begin(), signature.parameters().end(), add);
    if (decoded.variadic) {
      add(signature.variadic_parameter());
      Member& last = decoded.type.members.back();
      last = {
          .name = last.name, .type = collection(list, last), .never_null = true, .documentation = last.documentation};
    }
    return decoded;
  }

  [[nodiscard]] Member block(std::string_view bytes, std::size_t depth) const {
    const auto message = parse<proto::Block>(bytes);
    check_depth(depth);
    std::vector<Member> blocks;
    for (const proto::Block::Inner& inner : message.block_types()) {
      const bool single = inner.nesting() == proto::SINGLE;
      Member element = block(inner.block(), depth + 1);
      Member member{.name = inner.type_name(),
                    .type = nest(inner.nesting(), {.type = std::move(element.type), .required = true}),
                    .required = single && inner.min_items() > 0,
                    .never_null = !single,
                    .min_items = static_cast<std::size_t>(inner.min_items()),
                    .max_items = static_cast<std::size_t>(inner.max_items()),
                    .documentation = std::move(element.documentation)};
      if (member.type.kind != object && holds_dynamic(member.type)) {
        throw Error::disclosed(Errc::unsupported, "the repeated block " + member.name +
                                                      " holds an attribute of dynamic type, which is not supported");
      }
      blocks.push_back(std::move(member));
    }
    return {.type = object_of(message.attributes(), std::move(blocks), depth),
            .documentation = document(message.description(), message.deprecated(), message.deprecation_message())};
  }

  [[nodiscard]] Type object_of(const Repeated& attributes, std::vector<Member> members, std::size_t depth) const {
    check_depth(depth);
    for (const std::string& bytes : attributes) {
      members.push_back(attribute(bytes, depth));
    }
    std::sort(members.begin(), members.end(),
              [](const Member& left, const Member& right) { return left.name < right.name; });
    if (std::ranges::adjacent_find(members, {}, &Member::name) != members.end()) {
      throw Error::disclosed(Errc::invalid_argument, "the provider's schema has two attributes of one name");
    }
    return {.kind = object, .members = std::move(members), .structured = true};
  }

  [[nodiscard]] Member attribute(std::string_view bytes, std::size_t depth) const {
    const auto common = parse<proto::Attribute>(bytes);
    Member member{.name = common.name(),
                  .required = common.required(),
                  .optional = common.optional(),
                  .computed = common.computed(),
                  .sensitive = common.sensitive()};
    if (protocol_ == Protocol::v5) {
      const auto own = parse<proto::Attribute5>(bytes);
      member.write_only = own.write_only();
      member.documentation = document(common.description(), common.deprecated(), own.deprecation_message());
    } else {
      const auto own = parse<proto::Attribute6>(bytes);
      member.write_only = own.write_only();
      member.documentation = document(common.description(), common.deprecated(), own.deprecation_message());
      if (own.has_nested_type()) {
        const proto::Attribute6::Object& nested = own.nested_type();
        member.type = nest(nested.nesting(), {.type = object_of(nested.attributes(), {}, depth + 1)});
        return member;
      }
    }
    member.type = type_from(common.type());
    return member;
  }

  Protocol protocol_;
  bool documented_;
};

}  // namespace

struct Schema::Index {
  struct Entry {
    std::string bytes;
    std::unique_ptr<const Definition> decoded{};
  };

  std::mutex mutex;
  std::array<std::map<std::string, Entry, std::less<>>, modules.size()> categories;
};

Schema::Schema(Protocol protocol, std::string_view reply) : protocol_(protocol), index_(std::make_unique<Index>()) {
  auto message = parse<proto::SchemaReply>(reply);
  for (const proto::Diagnostic& diagnostic : message.diagnostics()) {
    if (diagnostic.severity() != proto::Diagnostic::WARNING) {
      std::string text = "the provider has no schema: ";
      detail::append_printable(text, diagnostic.summary() + ": " + diagnostic.detail());
      throw Error::disclosed(Errc::failed, text);
    }
  }
  config_bytes_ = message.provider();
  config_ = Decoding(protocol).definition(message.provider()).type;
  if (!message.provider_meta().empty()) {
    meta_ = Decoding(protocol).definition(message.provider_meta()).type;
  }
  plans_removal_ = message.server_capabilities().plan_destroy();
  may_be_cached_ = message.server_capabilities().get_provider_schema_optional();
  const std::array lists{message.mutable_resource_schemas(), message.mutable_data_source_schemas(),
                         message.mutable_ephemeral_resource_schemas(), message.mutable_functions()};
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (proto::SchemaReply::Entry& entry : *lists[i]) {
      index_->categories[i].emplace(entry.key(), Index::Entry{std::move(*entry.mutable_value())});
    }
  }
}

Schema::Schema(Schema&&) noexcept = default;
Schema& Schema::operator=(Schema&&) noexcept = default;
Schema::~Schema() = default;

const Definition& Schema::find(Category category, std::string_view token) const {
  const auto position = static_cast<std::size_t>(category);
  if (category_of(token) != category) {
    throw Error::disclosed(Errc::invalid_argument, fmt::format("the token of a provider's {} is PACKAGE:{}:NAME",
                                                               nouns[position], modules[position]));
  }
  auto& entries = index_->categories[position];
  const auto found = entries.find(token.substr(token.rfind(':') + 1));
  if (found == entries.end()) {
    throw Error::disclosed(Errc::not_found, fmt::format("the provider has no such {}", nouns[position]));
  }
  auto& [name, entry] = *found;
  const std::scoped_lock lock(index_->mutex);
  if (!entry.decoded) {
    entry.decoded = std::make_unique<const Definition>(Decoding(protocol_).definition(category, entry.bytes, name));
    std::string().swap(entry.bytes);
  }
  return *entry.decoded;
}

std::vector<std::string> Schema::names(Category category) const {
  std::vector<std::string> all;
  for (const auto& [name, entry] : index_->categories[static_cast<std::size_t>(category)]) {
    all.push_back(name);
  }
  return all;
}

Definition Schema::documented(Category category, const std::string& name) const {
  const std::scoped_lock lock(index_->mutex);
  const Index::Entry& entry = index_->categories[static_cast<std::size_t>(category)].at(name);
  if (entry.decoded) {
    throw Error::disclosed(Errc::misuse, "a definition that is in use has lost its documentation");
  }
  return Decoding(protocol_, true).definition(category, entry.bytes, name);
}

Definition Schema::documented_config() const { return Decoding(protocol_, true).definition(config_bytes_); }

std::string_view module_of(Category category) noexcept { return modules[static_cast<std::size_t>(category)]; }

std::optional<Category> category_of(std::string_view token) {
  const std::size_t first = token.find(':');
  const std::size_t last = token.rfind(':');
  const auto found = std::ranges::find(modules, first == last ? "" : token.substr(first + 1, last - first - 1));
  return found == modules.end() ? std::nullopt : std::optional(static_cast<Category>(found - modules.begin()));
}

}  // namespace costack::tofu
