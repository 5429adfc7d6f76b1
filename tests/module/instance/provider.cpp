#include <algorithm>

#include "harness.hpp"

namespace costack::module::testing {
namespace {

using tofu::Category;
using tofu::Member;
using tofu::Type;
using enum Type::Kind;

Type plain(Type::Kind kind, Type element) { return {.kind = kind, .members = {{.type = std::move(element)}}}; }

Type object_of(std::vector<Member> members, bool structured = true) {
  std::ranges::sort(members, {}, &Member::name);
  return {.kind = object, .members = std::move(members), .structured = structured};
}

Member optional(std::string name, Type type = {string}) {
  return {.name = std::move(name), .type = std::move(type), .optional = true};
}

Member required(std::string name) { return {.name = std::move(name), .type = {string}, .required = true}; }

Member computed(std::string name) { return {.name = std::move(name), .type = {string}, .computed = true}; }

Member blocks(std::string name, Type::Kind kind, Type element, std::size_t least = 0, std::size_t most = 0) {
  return {.name = std::move(name),
          .type = {.kind = kind, .members = {{.type = std::move(element), .required = true}}, .structured = true},
          .never_null = true,
          .min_items = least,
          .max_items = most};
}

class TestSchema final : public ProviderSchema {
 public:
  TestSchema() {
    const Member password{.name = "password", .type = {string}, .optional = true, .sensitive = true};
    const Member token{.name = "token", .type = {string}, .optional = true, .write_only = true};
    const Type port = object_of({optional("port", {number})});
    const Type cidr = object_of({{.name = "cidr", .type = {string}}}, false);
    config_ = object_of({optional("region"), password});
    add(Category::resource, "test_thing",
        {computed("id"), optional("name"), optional("size", {number}), optional("tags", plain(map, {string})),
         optional("any", {dynamic}), password, token});
    add(Category::resource, "test_nest",
        {computed("id"),
         {.name = "one", .type = port},
         {.name = "group", .type = port, .never_null = true},
         blocks("rule", list, object_of({optional("port", {number}), blocks("inner", list, port), password}), 0, 3),
         blocks("tag", set, port),
         blocks("slot", map, port),
         optional("ingress", plain(set, object_of({{.name = "port", .type = {number}},
                                                   {.name = "from", .type = plain(list, cidr)}},
                                                  false))),
         optional("settings", object_of({required("a"), optional("b"), token}))});
    add(Category::resource, "test_strict", {computed("id"), required("name"), blocks("rule", list, port, 1)});
    add(Category::data, "test_lookup", {computed("id"), optional("name")});
    add(Category::ephemeral, "test_lease", {computed("id"), optional("name")});
    definitions_[{Category::function, "glue"}] = {
        .name = "glue",
        .type = {.kind = tuple,
                 .members = {required("first"),
                             {.name = "rest", .type = {.kind = list, .members = {required("rest")}}}}},
        .variadic = true,
        .result = {string}};
  }

  [[nodiscard]] const Type& config() const override { return config_; }

  [[nodiscard]] const tofu::Definition* find(Category category, std::string_view name) const override {
    const auto found = definitions_.find({category, std::string(name)});
    return found == definitions_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] Strings names(Category category) const override {
    Strings found;
    for (const auto& [key, definition] : definitions_) {
      if (key.first == category) {
        found.push_back(key.second);
      }
    }
    return found;
  }

 private:
  void add(Category category, const std::string& name, std::vector<Member> members) {
    definitions_[{category, name}] = {.name = name, .type = object_of(std::move(members))};
  }

  Type config_;
  std::map<std::pair<Category, std::string>, tofu::Definition> definitions_;
};

}  // namespace

ProviderSchemaPtr test_schema() { return std::make_shared<TestSchema>(); }

}  // namespace costack::module::testing
