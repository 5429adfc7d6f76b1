// Calls of typed SDKs, and of the library.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "codegen/program/writer.hpp"

namespace costack::codegen {
namespace {

using pcl::Kind;
using pcl::Op;

struct Builtin {
  std::string_view name;
  std::string_view function;  // `.` begins a member of the context, and a lower-case letter one of `costack::fn`.
  std::string_view inner{};   // What its argument goes through first.
};

constexpr std::array<Builtin, 29> builtins{{
    {"__instances", "instances"},
    {"__list", "as_list"},
    {"assetArchive", "Archive::from_assets"},
    {"cwd", "working_directory"},
    {"element", "element"},
    {"entries", "entries"},
    {"fileArchive", "Archive::from_path"},
    {"fileAsset", "Asset::from_path"},
    {"filebase64", "to_base64", "read_file"},
    {"filebase64sha256", "sha256_base64", "read_file"},
    {"fromBase64", "from_base64"},
    {"join", "join"},
    {"length", "length"},
    {"lookup", "lookup"},
    {"max", "max"},
    {"min", "min"},
    {"organization", ".organization"},
    {"project", ".project"},
    {"range", "range"},
    {"readFile", "read_file"},
    {"remoteArchive", "Archive::from_uri"},
    {"remoteAsset", "Asset::from_uri"},
    {"rootDirectory", ".root_directory"},
    {"sha1", "sha1"},
    {"singleOrNone", "single_or_none"},
    {"split", "split"},
    {"stack", ".stack"},
    {"stringAsset", "Asset::from_text"},
    {"toBase64", "to_base64"},
}};

}  // namespace

Code Writer::write_arguments(const Expr& expression) {
  Docs items;
  std::vector<std::string> comments;
  const auto add = [&](const std::string& member, const Doc& value, std::size_t index) {
    items.push_back("." + member + " = " + value);
    comments.push_back(expression.comments[index]);
  };
  if (expression.module != nullptr) {
    for (std::size_t index = 0; index < expression.keys.size(); ++index) {
      add(spelling_.component(*expression.module).parameters.at(expression.keys[index]),
          write(*expression.operands[index]).as_input(), index);
    }
    return {Doc::braces(std::move(items), std::move(comments))};
  }
  const schema::Object* owner = expression.type->object;
  const Shape* outer = owner != nullptr ? &spelling_.shape(*owner) : nullptr;
  for (const Member& member : members_of(*expression.properties)) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(expression.keys, member.property->name) - expression.keys.begin());
    if (index == expression.keys.size()) {
      continue;
    }
    const Expr& value = *expression.operands[index];
    const Code code = write(value);
    bool is_implied = value.is(Kind::initialiser) && !schema::must_be_given(*member.property);
    if (value.op == Op::arguments) {
      is_implied = is_in_place(spelling_.layout(*(owner != nullptr ? owner : value.type->object)->package), outer,
                               *member.property);
    }
    add(member.name, is_implied && !value.is_alternative ? code.bare_or_whole() : code.as_input(), index);
  }
  const Doc braces = Doc::braces(std::move(items), std::move(comments));
  return {.doc = owner != nullptr ? spell(*expression.type) + braces : braces, .bare = braces};
}

Code Writer::write_options(const Expr& expression) {
  Docs items;
  for (std::size_t index = 0; index < expression.keys.size(); ++index) {
    items.push_back("." + expression.keys[index] + " = " + write(*expression.operands[index]).bare_or_whole());
  }
  return {Doc::braces(std::move(items), expression.comments)};
}

void Writer::add_arguments(Docs& list, const Expr* arguments, const Expr& options) {
  const bool has_options = !options.keys.empty();
  if (arguments != nullptr && (has_options || arguments->op != Op::arguments || !arguments->keys.empty())) {
    list.push_back(write(*arguments).as_input());
  }
  if (has_options) {
    list.push_back(write(options).doc);
  }
}

Doc Writer::write_declaration(const Expr& expression, const std::string& name) {
  const pcl::Exprs& operands = expression.operands;
  const bool is_read = operands.size() > 3;
  const std::string type = spell(*expression.type);
  Docs list{context()};
  if (!expression.name.empty()) {
    list.push_back(string_literal(expression.name));
  }
  list.push_back(write(*operands[0]).doc);
  if (is_read) {
    list.push_back(write(*operands[3]).as_input());
  }
  add_arguments(list, is_read && operands[1]->properties->empty() ? nullptr : operands[1], *operands[2]);
  if (name.empty() || is_read) {
    return (name.empty() ? "" : "const auto " + name + " = ") +
           Doc::call(type + (is_read ? "::read" : ""), std::move(list));
  }
  return Doc::call(fmt::format("const {} {}", type, name), std::move(list));
}

Code Writer::write_invoke(const Expr& expression) {
  const pcl::Exprs& operands = expression.operands;
  Docs list;
  if (expression.op == Op::exists) {
    list = {context(), write(*operands[0]).as_input()};
    add_arguments(list, operands[1]->properties->empty() ? nullptr : operands[1], *operands[2]);
    return {Doc::call(spell(*expression.subject) + "::exists", std::move(list))};
  }
  const schema::Function& function = *expression.function;
  const char* const result = function.outputs.empty() && function.return_type == nullptr ? "<Value>" : "";
  if (expression.op == Op::call) {
    const Doc method = receiver(*operands[0]) + "." + spelling_.method(*operands[0]->type, expression.name) + result;
    return {Doc::call(method, operands[1]->keys.empty() ? Docs() : Docs{write(*operands[1]).doc})};
  }
  list.push_back(context());
  add_arguments(list, operands[0], *operands[1]);
  return {Doc::call(spelling_.function(function) + result, std::move(list))};
}

Code Writer::write_builtin(const Expr& expression) {
  const std::string& name = expression.name;
  const pcl::Exprs& operands = expression.operands;
  if (name == "secret" || name == "unsecret" || name == "all" || name == "__ready") {
    const Expr& value = *operands.front();
    return {Doc::call(name == "__ready" ? "ready" : name,
                      {value.is(Kind::string) ? write(value).doc : exact(value).as_input()})};
  }
  if (name == "pulumiResourceName" || name == "pulumiResourceType") {
    return {receiver(*operands.front()) + (name == "pulumiResourceName" ? ".name()" : ".type()")};
  }
  if (name == "__toList") {
    return {Doc::call(fmt::format("{}<{}>", spelling_.helper("to_list"), spell(*expression.type->element)),
                      {write(*operands.front()).doc})};
  }
  if (name == "getOutput") {
    return {Doc::call(receiver(*operands.front()) + ".get", {write(*operands.back()).doc})};
  }
  if (name == "notImplemented" || name == "toJSON") {
    const std::string function =
        name == "toJSON" ? "to_json" : fmt::format("not_implemented<{}>", spell(*expression.type));
    return {Doc::call(spelling_.helper(function), {write(*operands.front()).doc})};
  }
  if (name == "length" && !operands.front()->is(Kind::any)) {
    spelling_.preamble.standard.insert("iterator");
    return {Doc::call("std::ssize", {exact(*operands.front()).doc})};
  }
  if ((name == "min" || name == "max") && operands.size() == 1) {
    spelling_.preamble.standard.insert("algorithm");
    return {Doc::call(fmt::format("std::{}<{}>", name, spell(*expression.type)),
                      {write(*operands.front()).bare_or_whole()})};
  }
  const Builtin& builtin = *std::ranges::find(builtins, name, &Builtin::name);
  Docs list;
  for (const Expr* operand : operands) {
    const bool is_deduced =
        list.empty() && name != "assetArchive" && !operand->type->is_primitive() && name != "length";
    const Code code = is_deduced ? exact(*operand) : write(*operand);
    list.push_back(is_deduced || name == "lookup" ? code.doc : code.bare_or_whole());
  }
  if (!builtin.inner.empty()) {
    list = {Doc::call(spelling_.helper(builtin.inner), std::move(list))};
  }
  const char first = builtin.function.front();
  const Doc function = first >= 'a' ? spelling_.helper(builtin.function) : std::string(builtin.function);
  return {Doc::call(first == '.' ? context() + function : function, std::move(list))};
}

}  // namespace costack::codegen
