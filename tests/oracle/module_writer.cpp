#include "oracle/module_writer.hpp"

#include <fmt/core.h>

namespace costack::oracle {
namespace {

struct Variable {
  std::string name;
  std::string sort;
  bool required;
};

struct Interface {
  std::vector<Variable> variables;
  Names outputs;
};

// `count`, `for_each`, `enabled` or none.
struct Repetition {
  std::string argument;
  Names names;  // In scope within the block.
  enum class Shape { one, list, map, optional } shape = Shape::one;
};

class Writer {
 public:
  Writer(Generator& generator, Files& files, std::string folder, int depth)
      : generator_(generator), files_(files), folder_(std::move(folder)), depth_(depth) {}

  Interface write() {
    text_ =
        "terraform {\n  required_providers {\n    terraform = { source = \"terraform.io/builtin/terraform\" }\n  "
        "}\n}\n";
    for (std::size_t i = generator_.below(3) + depth_ % 2; i > 0; --i) {
      add_variable(fmt::format("v{}", i));
    }
    for (std::size_t i = generator_.below(3) + (depth_ == 0 ? 1 : 0); i > 0; --i) {
      const std::string name = fmt::format("n{}", i);
      const std::size_t kind = generator_.below(depth_ == 0 ? 4 : depth_ == 1 ? 3 : 2);
      kind == 0 ? add_local(name) : kind == 1 ? add_resource(name) : add_call(name);
    }
    // Everything in scope shows, and not only what an expression happens to use.
    std::string all;
    for (const Name& name : names_) {
      all += name.text == ephemeral_ ? "ephemeralasnull(" + name.text + "), " : name.text + ", ";
    }
    text_ += fmt::format("output \"all\" {{\n  value = [{}]\n}}\n", all);
    for (std::size_t i = 1 + generator_.below(2); i > 0; --i) {
      add_output(fmt::format("o{}", i));
    }
    files_[folder_ + "main.tf"] = text_;
    return interface_;
  }

 private:
  std::string expression(const std::string& sort, const Names& more = {}) {
    Names names = names_;
    names.insert(names.end(), more.begin(), more.end());
    return generator_.expand(sort, names, static_cast<int>(generator_.below(3)));
  }

  std::string sometimes(std::size_t percent, const std::string& line) {
    return generator_.chance(percent) ? "  " + line + '\n' : "";
  }

  // Mostly true.
  std::string condition(const char* block, const std::string& about, const Names& more = {}) {
    const std::string test = generator_.chance(70) ? fmt::format("{} != null || true", about)
                                                   : fmt::format("{} != null || {}", about, expression("bool", more));
    return fmt::format("{} {{\n    condition = {}\n    error_message = \"Refused.\"\n  }}", block,
                       generator_.chance(10) ? fmt::format("length(jsonencode({})) < 9", about) : test);
  }

  void add_variable(const std::string& name) {
    const Variable variable{name, generator_.any_sort(), depth_ > 0 && generator_.chance(40)};
    text_ += fmt::format("variable \"{}\" {{\n", name);
    text_ += sometimes(90, "type = " + generator_.expand(variable.sort + "_type", {}, 0));
    if (!variable.required) {
      std::string constant;
      do {
        constant = generator_.chance(10) ? "null" : generator_.expand(variable.sort, {}, -1);
      } while (constant.find('(') != std::string::npos);
      text_ += "  default = " + constant + '\n';
    }
    text_ += sometimes(20, "nullable = false");
    text_ += sometimes(12, "sensitive = true");
    if (ephemeral_.empty() && generator_.chance(4)) {
      text_ += "  ephemeral = true\n";
      ephemeral_ = "var." + name;
    }
    text_ += sometimes(25, condition("validation", "var." + name));
    text_ += "}\n";
    names_.push_back({variable.sort, "var." + name});
    interface_.variables.push_back(variable);
  }

  void add_local(const std::string& name) {
    const std::string sort = generator_.any_sort();
    text_ +=
        fmt::format("locals {{\n  {} = {}\n}}\n", name,
                    generator_.chance(20) ? "try(" + generator_.next_expression(names_) + ", null)" : expression(sort));
    names_.push_back({sort, "local." + name});
  }

  Repetition repetition() {
    using Shape = Repetition::Shape;
    switch (generator_.below(7)) {
      case 0:
      case 1:
        return {"  count = " + generator_.expand("small", names_, 1) + '\n', {{"number", "count.index"}}, Shape::list};
      case 2:
      case 3:
        return {"  for_each = " + expression(generator_.chance(50) ? "set" : "map") + '\n',
                {{"string", "each.key"}, {"string", "each.value"}},
                Shape::map};
      case 4:
        return {"  lifecycle {\n    enabled = " + expression("bool") + "\n  }\n", {}, Shape::optional};
      default:
        return {};
    }
  }

  // Brings `attribute` of a block's instances into scope.
  void expose(const std::string& block, Repetition::Shape shape, const Name& attribute) {
    using Shape = Repetition::Shape;
    const std::string one = block + '.' + attribute.text;
    const bool text = attribute.sort == "string";
    if (shape == Shape::one || shape == Shape::optional) {
      names_.push_back(
          {attribute.sort, shape == Shape::one ? one : fmt::format("one({}[*].{})", block, attribute.text)});
    } else if (shape == Shape::list) {
      names_.push_back({text ? "strings" : "any", fmt::format("({}[*].{})", block, attribute.text)});
      names_.push_back({attribute.sort, fmt::format("try({}[0].{}, null)", block, attribute.text)});
    } else {
      names_.push_back({text ? "map" : "any", fmt::format("{{ for k, v in {} : k => v.{} }}", block, attribute.text)});
    }
  }

  void add_resource(const std::string& name) {
    const std::string sort = generator_.any_sort();
    const std::string block = "terraform_data." + name;
    const Repetition repeated = repetition();
    text_ += fmt::format("resource \"terraform_data\" \"{}\" {{\n{}", name, repeated.argument);
    text_ += sometimes(90, "input = " + expression(sort, repeated.names));
    text_ += sometimes(10, "triggers_replace = " + expression("any", repeated.names));
    text_ += sometimes(blocks_.empty() ? 0 : 15, "depends_on = [" + blocks_ + ']');
    if (repeated.shape != Repetition::Shape::optional) {
      text_ += sometimes(15, "lifecycle {\n  " + condition("postcondition", "self.input", repeated.names) + "\n  }");
    }
    text_ += "}\n";
    expose(block, repeated.shape, {sort, "input"});
    expose(block, repeated.shape, generator_.chance(50) ? Name{sort, "output"} : Name{"string", "id"});
    blocks_ += block + ", ";
  }

  void add_call(const std::string& name) {
    const Interface called = Writer(generator_, files_, folder_ + name + '/', depth_ + 1).write();
    const std::string block = "module." + name;
    const Repetition repeated = repetition();
    text_ += fmt::format("module \"{0}\" {{\n  source = \"./{0}\"\n{1}", name, repeated.argument);
    for (const Variable& variable : called.variables) {
      const std::string value = generator_.chance(8) ? "null" : expression(variable.sort, repeated.names);
      text_ += sometimes(variable.required ? 99 : 60, variable.name + " = " + value);
    }
    text_ += sometimes(blocks_.empty() ? 0 : 15, "depends_on = [" + blocks_ + ']');
    text_ += "}\n";
    for (const Name& output : called.outputs) {
      expose(block, repeated.shape, output);
    }
    names_.push_back({"any", block});
    blocks_ += block + ", ";
  }

  void add_output(const std::string& name) {
    const std::string sort = generator_.any_sort();
    text_ += fmt::format("output \"{}\" {{\n  value = {}\n", name, expression(sort));
    text_ += sometimes(12, "sensitive = true");
    text_ += names_.empty() ? "" : sometimes(10, condition("precondition", generator_.pick(names_).text));
    text_ += "}\n";
    interface_.outputs.push_back({sort, name});
  }

  Generator& generator_;
  Files& files_;
  std::string folder_;
  int depth_;
  std::string text_;
  Names names_;
  std::string blocks_;
  std::string ephemeral_;
  Interface interface_;
};

}  // namespace

Files write_module(Generator& generator) {
  Files files;
  Writer(generator, files, "", 0).write();
  return files;
}

}  // namespace costack::oracle
