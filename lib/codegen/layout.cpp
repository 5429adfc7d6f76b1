#include "codegen/layout.hpp"

#include <algorithm>
#include <ranges>

#include "codegen/graph.hpp"
#include "codegen/namer.hpp"

namespace costack::codegen {
namespace {

using Kind = schema::Type::Kind;

constexpr std::size_t none = -1;
// Each member takes 16 bytes of a stack or a coroutine's frame.
constexpr std::size_t heaviest_in_place = 4096;

/// Finds the shapes that are in use, and what refers to what.
class Surveyor {
 public:
  explicit Surveyor(Layout& layout) : layout_(layout), namer_(layout) {
    for (const schema::Object* object : layout.package.objects) {
      if (object->owner.empty() && !object->is_overlay) {
        use(*object->plain_shape);
      }
    }
    for (std::size_t index = 0; index < layout.units.size(); ++index) {
      scan_unit(index);
    }
    for (std::size_t index = 0; index < layout.shapes.size(); ++index) {
      const schema::Object& object = *layout.shapes[index].object;
      if (object.owner.empty()) {
        use(*object.plain_shape);
        use(*object.input_shape);
      }
      scan(object.properties, {layout.shapes[index].unit, index, object.is_input_shape()});
    }
    unit_edges_.resize(layout.units.size());
    order_shapes();
    spread(&schema::Property::replace_on_changes, &Shape::leads_to_replacement);
    spread(&schema::Property::secret, &Shape::leads_to_secret);
    group_units();
  }

 private:
  struct From {
    std::size_t unit;
    std::size_t shape;
    bool is_input;
  };

  std::size_t use(const schema::Object& object) {
    const auto [entry, is_new] = layout_.shape_indices.emplace(&object, layout_.shapes.size());
    if (is_new) {
      const auto& [name, unit] = namer_.place(object);
      layout_.shapes.push_back({.object = &object, .name = name, .unit = unit});
      layout_.units[unit].shapes.push_back(entry->second);
      shape_edges_.emplace_back();
      member_edges_.emplace_back();
    }
    return entry->second;
  }

  void link(std::size_t from, std::size_t to) {
    unit_edges_.resize(layout_.units.size());
    unit_edges_[from].push_back(to);
  }

  void link(std::size_t from, const void* item) {
    if (const auto found = layout_.unit_indices.find(item); found != layout_.unit_indices.end()) {
      link(from, found->second);
    }
  }

  void scan_unit(std::size_t index) {
    const From in{index, none, true};
    const From out{index, none, false};
    if (const schema::Resource* resource = layout_.units[index].resource) {
      scan(resource->inputs, in);
      scan(resource->state_inputs, in);
      scan(resource->outputs, out);
      std::ranges::for_each(resource->methods, [&](const schema::Method& method) { link(index, method.function); });
    } else if (const schema::Function* function = layout_.units[index].function) {
      scan(function->inputs, in);
      scan(function->outputs, out);
      if (function->return_type != nullptr) {
        scan(*function->return_type, out);
      }
    } else if (layout_.units[index].is_config) {
      scan(layout_.package.config, out);
    }
  }

  void scan(const schema::Properties& properties, From from) {
    for (const schema::Property& property : properties) {
      scan(*property.type, from);
      const schema::Type* single = single_element(property);
      const schema::Object* member = schema::unwrapped(single != nullptr ? *single : *property.type).object;
      if (from.shape != none && from.is_input && member != nullptr && member->package == &layout_.package) {
        const std::size_t inner = use(*member);
        member_edges_[from.shape].push_back(inner);
      }
    }
  }

  void scan(const schema::Type& type, From from, bool in_input = false) {
    if (type.element != nullptr) {
      scan(*type.element, from, type.kind == Kind::input);
    }
    for (const schema::Type* member : type.members) {
      scan(*member, from, true);
    }
    for (const auto& [tag, token] : type.mapping) {
      if (const schema::Object* object = layout_.package.find_object(token); object != nullptr && !from.is_input) {
        const std::size_t index = use(*object);
        Array& tags = layout_.shapes[index].tags[type.discriminator];
        if (std::ranges::count(tags, Value(tag)) == 0) {
          tags.emplace_back(tag);
        }
      }
    }
    link(from.unit, type.resource != nullptr ? static_cast<const void*>(type.resource) : type.enumeration);
    if (type.object != nullptr && type.object->package == &layout_.package) {
      const std::size_t index = use(*type.object);
      Shape& shape = layout_.shapes[index];
      shape.in_plain_slot |= from.is_input && !in_input;
      link(from.unit, shape.unit);
      if (from.shape != none) {
        shape_edges_[from.shape].push_back(index);
      }
    } else if (type.object != nullptr && from.shape != none) {
      if (const Shape* foreign = layout_.of(type.object->package).find(type.object)) {
        layout_.shapes[from.shape].leads_to_replacement |= foreign->leads_to_replacement;
        layout_.shapes[from.shape].leads_to_secret |= foreign->leads_to_secret;
      }
    }
  }

  void order_shapes() {
    const std::vector<std::size_t> order = post_order(member_edges_, post_order(shape_edges_));
    for (std::size_t place = 0; place < order.size(); ++place) {
      layout_.shapes[order[place]].order = place;
    }
    for (const std::size_t index : order) {
      Shape& shape = layout_.shapes[index];
      shape.weight = 1 + shape.object->properties.size();
      for (const std::size_t member : member_edges_[index]) {
        shape.weight += layout_.holds_in_place(&shape, layout_.shapes[member]) ? layout_.shapes[member].weight : 0;
      }
    }
  }

  /// Flags each shape that has such a property, at any depth.
  void spread(bool schema::Property::* property, bool Shape::* flag) {
    std::vector<std::size_t> sources;
    for (std::size_t index = 0; const Shape& shape : layout_.shapes) {
      if (shape.*flag || std::ranges::any_of(shape.object->properties, property)) {
        sources.push_back(index);
      }
      ++index;
    }
    for (const std::size_t index : post_order(reversed(shape_edges_), sources)) {
      layout_.shapes[index].*flag = true;
    }
  }

  // Kosaraju's strongly connected components.
  void group_units() {
    const Graph back = reversed(unit_edges_);
    const std::vector<std::size_t> order = post_order(unit_edges_);
    std::vector<bool> seen(back.size());
    for (const std::size_t root : std::views::reverse(order)) {
      std::vector<std::size_t> group;
      visit(back, root, seen, group);
      std::ranges::sort(group);
      for (const std::size_t member : group) {
        layout_.units[member].home = group.front();
        layout_.units[group.front()].guests.push_back(member);
      }
    }
  }

  Layout& layout_;
  Namer namer_;
  Graph unit_edges_;
  Graph shape_edges_;
  Graph member_edges_;
};

}  // namespace

Layout::Layout(const schema::Package& source) : package(source), name(namespace_scope().lower(source.name)) {
  for (const auto& dependency : source.dependencies) {
    dependencies_.push_back(std::make_unique<const Layout>(*dependency));
  }
  const Surveyor survey(*this);
}

const Layout& Layout::of(const schema::Package* other) const {
  const auto found = std::ranges::find(dependencies_, other, [](const auto& layout) { return &layout->package; });
  return found != dependencies_.end() ? **found : *this;
}

const Shape* Layout::find(const schema::Object* object) const {
  const auto found = shape_indices.find(object);
  return found != shape_indices.end() ? &shapes[found->second] : nullptr;
}

bool Layout::holds_in_place(const Shape* outer, const Shape& inner) const {
  return inner.weight <= heaviest_in_place &&
         (outer == nullptr || inner.object->package != &package || inner.order < outer->order);
}

}  // namespace costack::codegen
