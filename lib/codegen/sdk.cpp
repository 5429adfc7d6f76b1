#include "codegen/sdk.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "codegen/header.hpp"
#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

constexpr std::size_t suggestions = 3;

void write_shape(Header& header, const Shape& shape) {
  const schema::Properties& properties = shape.object->properties;
  if (!shape.object->is_input_shape()) {
    if (shape.leads_to_secret) {
      write_secrets(header, shape.name, properties);
    }
    return write_object(header, shape.name, properties, &shape);
  }
  write_arguments(header, {shape.name.space, shape.name.stem + "Args"}, properties, &shape, false);
  if (shape.in_plain_slot) {
    write_arguments(header, {shape.name.space, shape.name.stem + "PlainArgs"}, properties, &shape, true);
  }
}

void write_units(Header& header, const Unit& home) {
  const Layout& layout = header.layout;
  std::vector<const Shape*> shapes;
  for (const std::size_t guest : home.guests) {
    for (const std::size_t shape : layout.units[guest].shapes) {
      shapes.push_back(&layout.shapes[shape]);
    }
  }
  // Arguments name the objects that they take, and never the other way round.
  std::ranges::sort(shapes, {},
                    [](const Shape* shape) { return std::pair(shape->object->is_input_shape(), shape->order); });
  for (const Shape* shape : shapes) {
    write_shape(header, *shape);
  }
  for (const std::size_t guest : home.guests) {
    if (const Unit& unit = layout.units[guest]; unit.function != nullptr) {
      write_function(header, unit);
    } else if (unit.enumeration != nullptr) {
      write_enum(header, unit.name, *unit.enumeration);
    } else if (unit.is_config) {
      write_config(header, unit);
    }
  }
  for (const std::size_t guest : home.guests) {
    if (layout.units[guest].resource != nullptr) {
      const bool is_module = layout.package.origin == schema::Package::Origin::module;
      (is_module ? write_module : write_resource)(header, layout.units[guest]);
    }
  }
}

// Levenshtein's.
std::size_t distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::generate(row, [next = std::size_t{0}]() mutable { return next++; });
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      diagonal =
          std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter != to[at - 1] ? 1 : 0)}));
    }
  }
  return row.back();
}

}  // namespace

struct Sdk::State {
  explicit State(const schema::Package& package) : layout(package) {
    if (!layout.package_path.empty()) {
      units.emplace(layout.package_path, nullptr);
    }
    for (const Unit& unit : layout.units) {
      units.emplace(unit.path, &unit);
    }
  }

  [[nodiscard]] Error not_found(std::string_view path) const {
    std::vector<std::pair<std::size_t, std::string_view>> ranked;
    ranked.reserve(units.size());
    for (const auto& [known, unit] : units) {
      ranked.emplace_back(distance(path.substr(0, line_width), known), known);
    }
    std::ranges::sort(ranked);
    std::string message = fmt::format("the package {} has no header {}. The nearest are", layout.name, literal(path));
    for (std::size_t index = 0; index < std::min(suggestions, ranked.size()); ++index) {
      message += fmt::format("{} <{}>", index != 0 ? "," : "", ranked[index].second);
    }
    return Error::disclosed(Errc::not_found, message);
  }

  /// Adds the headers of this package that it includes to `includes`.
  [[nodiscard]] Result<std::string> write(std::string_view path, std::vector<std::string>& includes) const {
    const auto found = units.find(path);
    if (found == units.end()) {
      return not_found(path);
    }
    const Unit* unit = found->second;
    Header header(layout, unit);
    try {
      if (unit == nullptr) {
        write_package(header);
      } else if (const Unit& home = layout.units[unit->home]; &home != unit) {
        header.include(home.path);
      } else {
        write_units(header, home);
      }
    } catch (const Error& error) {
      return error.disclosed_context(fmt::format("cannot generate <{}>", path));
    }
    std::ranges::copy_if(header.includes(), std::back_inserter(includes),
                         [this](const std::string& other) { return units.contains(other); });
    return header.finish();
  }

  Layout layout;
  std::map<std::string_view, const Unit*> units;
};

Sdk::Sdk(const schema::Package& package) : state_(std::make_unique<const State>(package)) {}

Sdk::~Sdk() = default;

const std::string& Sdk::name() const noexcept { return state_->layout.name; }

std::vector<std::string> Sdk::paths() const {
  std::vector<std::string> all;
  all.reserve(state_->units.size());
  for (const auto& [path, unit] : state_->units) {
    all.emplace_back(path);
  }
  return all;
}

Result<Sdk::File> Sdk::file(std::string_view path) const {
  std::vector<std::string> includes;
  BOOST_OUTCOME_TRY(std::string text, state_->write(path, includes));
  return File{std::string(path), std::move(text)};
}

Result<std::vector<Sdk::File>> Sdk::files(const std::vector<std::string>& wanted) const {
  std::vector<File> written;
  std::set<std::string> seen;
  for (std::vector<std::string> pending(wanted.rbegin(), wanted.rend()); !pending.empty();) {
    std::string path = std::move(pending.back());
    pending.pop_back();
    if (seen.insert(path).second) {
      BOOST_OUTCOME_TRY(std::string text, state_->write(path, pending));
      written.push_back({std::move(path), std::move(text)});
    }
  }
  std::ranges::sort(written, {}, &File::path);
  return written;
}

}  // namespace costack::codegen
