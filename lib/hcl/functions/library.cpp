#include "hcl/functions/library.hpp"

#include <algorithm>

#include "hcl/functions/builtin.hpp"

namespace costack::hcl {
namespace functions {

Function& Table::add(std::string_view name, Function function) { return functions_[name] = std::move(function); }

Function& Table::add(std::string_view name, std::vector<Parameter> parameters, Type returns, Run run) {
  return add(
      name,
      {.parameters = std::move(parameters), .returns = std::move(returns), .run = std::move(run), .never_null = true});
}

Function& Table::add(std::string_view name, std::vector<Parameter> parameters, TypeOf type_of, Run run) {
  Function& function = add(name, std::move(parameters), Type::dynamic(), std::move(run));
  function.type_of = std::move(type_of);
  return function;
}

Function& Table::add_text(std::string_view name, std::function<Attempt<std::string>(std::string_view)> transform) {
  return add(name, {a_string("text")}, Type::string(),
             [transform = std::move(transform)](const Invocation& call) -> Attempt<Value> {
               BOOST_OUTCOME_TRY(const std::string text, transform(call[0].as_string()));
               return Value::string(text);
             });
}

const Function* Table::find(std::string_view name) const {
  constexpr std::string_view core = "core::";
  const auto found = functions_.find(name.substr(name.starts_with(core) ? core.size() : 0));
  return found == functions_.end() ? nullptr : &found->second;
}

std::vector<std::string_view> Table::names() const {
  std::vector<std::string_view> names;
  names.reserve(functions_.size());
  for (const auto& [name, function] : functions_) {
    names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Parameter a_string(const char* name, Accepts accepts) { return {name, Type::string(), accepts}; }
Parameter a_number(const char* name, Accepts accepts) { return {name, Type::number(), accepts}; }
Parameter a_value(const char* name, Accepts accepts) { return {name, Type::dynamic(), accepts}; }
Parameter a_list(const char* name, const Type& element, Accepts accepts) {
  return {name, Type::list(element), accepts};
}

Problem bad(std::size_t argument, std::string message, std::string detail) {
  return {.message = std::move(message), .detail = std::move(detail), .argument = argument};
}

Problem wrong_type(Arguments arguments, std::size_t argument, std::string_view wanted) {
  return bad(argument, std::string(wanted) + " is required, not " + arguments[argument].type().describe());
}

void exceed_limit(std::string message) { throw Error::disclosed(Errc::limit_exceeded, std::move(message)); }

Attempt<std::int64_t> whole_number(Arguments arguments, std::size_t argument) {
  if (const std::optional<std::int64_t> whole = arguments[argument].as_number().to_int64()) {
    return *whole;
  }
  return bad(argument, "a whole number of at most 64 bits is required");
}

bool will_run(Arguments arguments) noexcept { return std::ranges::all_of(arguments, &Value::is_known); }

Marks origins_of(const Value& value) { return {.origins = value.deep_marks().origins}; }

Attempt<Value> collect(Kind kind, std::vector<Value> elements, const Type& element) {
  if (element.has_dynamic() && !have_one_type(elements)) {
    return Problem{"the elements must all have one type"};
  }
  return kind == Kind::set ? Value::set(std::move(elements), element) : Value::list(std::move(elements), element);
}

}  // namespace functions

struct Library::Tables {
  functions::Table core;
  functions::Table terraform;
};

Library::Library(LibrarySettings settings) : tables_(std::make_unique<Tables>()) {
  using namespace functions;
  for (const auto add : {add_conversions, add_documents, add_encodings, add_formats, add_lists, add_maps, add_sets,
                         add_networks, add_numbers, add_patterns, add_strings, add_yaml}) {
    add(tables_->core);
  }
  for (const auto add : {add_crypto, add_files, add_templates, add_times}) {
    add(tables_->core, settings);
  }
  add_tfvars(tables_->terraform);
}

Library::Library(Library&&) noexcept = default;
Library& Library::operator=(Library&&) noexcept = default;
Library::~Library() = default;

const Function* Library::find(std::string_view name) const { return tables_->core.find(name); }

const Function* Library::find_in_terraform_provider(std::string_view name) const {
  return tables_->terraform.find(name);
}

std::vector<std::string_view> Library::names() const { return tables_->core.names(); }

}  // namespace costack::hcl
