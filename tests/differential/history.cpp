#include "differential/history.hpp"

#include <algorithm>
#include <array>
#include <random>

#include <fmt/format.h>

namespace costack::differential {
namespace {

using Kind = Spec::Kind;

class Author {
 public:
  explicit Author(unsigned seed) : random_(seed) {}

  Turn first() {
    turn_ = {};
    for (int count = 6 + below(5); count > 0; --count) {
      add();
    }
    return finish(Verb::up);
  }

  /// A preview gives way to the update that it foresaw.
  Turn next() {
    if (turn_.verb == Verb::preview) {
      turn_.verb = Verb::up;
      turn_.found.clear();
      turn_.altered = turn_.lost = {};
      return turn_;
    }
    turn_ = {};
    if (chance(25)) {
      drift();
      if (chance(30)) {
        return finish(Verb::refresh);
      }
    }
    if (chance(5)) {
      choose_targets();
      return finish(turn_.options.targets.empty() ? Verb::refresh : Verb::destroy);
    }
    touched_.clear();
    for (int count = 1 + below(5); count > 0; --count) {
      edit();
    }
    turn_.options.refresh = chance(50);
    if (chance(15)) {
      choose_targets();
    }
    if (const Spec* spec = model_.find(any({Kind::thing})); spec != nullptr && chance(15)) {
      turn_.options.replace = {spec->name};
    }
    if (chance(20)) {
      break_something();
      return finish(Verb::up);
    }
    return finish(chance(15) ? Verb::preview : Verb::up);
  }

  Turn unprotect() {
    turn_ = {};
    for (Spec& spec : model_.specs) {
      spec.protect = false;
    }
    return finish(Verb::up);
  }

  Turn destroy() {
    turn_ = {};
    touched_.clear();
    if (chance(25)) {
      break_something();
    }
    return finish(Verb::destroy);
  }

  [[nodiscard]] bool protects() const { return std::ranges::any_of(model_.specs, &Spec::protect); }

 private:
  // The standard's distributions differ between libraries.
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool chance(int percent) { return below(100) < percent; }

  /// One of these kinds that comes before `limit`, or 0.
  Key any(std::initializer_list<Kind> kinds, Key limit = 0) {
    std::vector<Key> keys;
    for (const Spec& spec : model_.specs) {
      if ((limit == 0 || spec.key < limit) && std::ranges::count(kinds, spec.kind) != 0) {
        keys.push_back(spec.key);
      }
    }
    return keys.empty() ? 0 : keys.at(below(keys.size()));
  }

  Key maybe(int percent, std::initializer_list<Kind> kinds, Key limit) {
    return chance(percent) ? any(kinds, limit) : 0;
  }

  [[nodiscard]] bool is_inside(const Spec& spec, Key component) const {
    return spec.parent != 0 && (spec.parent == component || is_inside(*model_.find(spec.parent), component));
  }

  Turn finish(Verb verb) {
    // To come after a component is to come after all that is in it, which must not close a cycle.
    for (Spec& spec : model_.specs) {
      const auto comes_later = [&](const Spec& other) { return other.key > spec.key && is_inside(other, spec.after); };
      spec.after = std::ranges::any_of(model_.specs, comes_later) ? 0 : spec.after;
    }
    turn_.verb = verb;
    turn_.model = model_;
    return turn_;
  }

  void add() {
    const int roll = below(100);
    Spec spec{.kind = roll < 68   ? Kind::thing
                      : roll < 82 ? Kind::component
                      : roll < 93 ? Kind::provider
                                  : Kind::read,
              .key = ++last_key_};
    spec.name = spec.label();
    spec.parent = maybe(35, {Kind::component}, spec.key);
    if (spec.kind == Kind::thing || spec.kind == Kind::read) {
      spec.provider = maybe(35, {Kind::provider}, spec.key);
      spec.after = maybe(20, {Kind::thing, Kind::component}, spec.key);
    }
    spec.imported = spec.kind == Kind::thing && chance(10);
    if (spec.imported || spec.kind == Kind::read) {
      turn_.found[spec.found_id()] = spec.plain_inputs();
      spec.value += spec.imported && chance(30) ? 1 : 0;
    } else if (spec.kind == Kind::thing) {
      wire(spec);
      spec.delete_first = chance(30);
      spec.trigger = chance(15) ? 1 : 0;
      if (chance(35)) {
        toggle_option(spec);
      }
    }
    touched_.push_back(spec.key);
    model_.specs.push_back(spec);
  }

  void wire(Spec& spec) {
    spec.link = maybe(40, {Kind::thing, Kind::read}, spec.key);
    spec.anchor = maybe(40, {Kind::thing}, spec.key);
  }

  void toggle_option(Spec& spec) {
    const int roll = below(13);
    if (roll < 3) {
      spec.deleted_with = spec.deleted_with == 0 ? any({Kind::thing}, spec.key) : 0;
    } else if (roll < 6) {
      spec.replace_with = spec.replace_with == 0 ? any({Kind::thing}, spec.key) : 0;
    } else {
      const std::array flags{&spec.protect,          &spec.retain,       &spec.retain,
                             &spec.ignores_value,    &spec.delete_first, &spec.replaced_by_value,
                             &spec.replaced_by_value};
      *flags.at(roll - 6) = !*flags.at(roll - 6);
    }
  }

  void remove(Key key) {
    std::erase_if(model_.specs, [key](const Spec& spec) { return spec.key == key; });
    std::vector<Key> children;
    for (Spec& spec : model_.specs) {
      if (spec.parent == key) {
        children.push_back(spec.key);
      }
      for (Key* other :
           {&spec.link, &spec.anchor, &spec.after, &spec.provider, &spec.deleted_with, &spec.replace_with}) {
        *other = *other == key ? 0 : *other;
      }
      std::erase_if(spec.aliases, [key](const Spec::Former& former) { return former.parent == key; });
    }
    for (const Key child : children) {
      remove(child);
    }
  }

  void move(Spec& spec) {
    spec.aliases.push_back({spec.name, spec.parent});
    if (chance(60)) {
      spec.name = fmt::format("{}v{}", spec.label(), ++serial_);
    } else {
      spec.parent = maybe(70, {Kind::component}, spec.key);
    }
  }

  void edit() {
    const int roll = below(100);
    if (roll < 14 || model_.specs.empty()) {
      add();
      return;
    }
    if (roll < 18) {
      model_.config.set(chance(50) ? "things:region" : "things:note", fmt::format("d{}", ++serial_));
      return;
    }
    Spec& spec = model_.specs.at(below(model_.specs.size()));
    const bool is_thing = spec.kind == Kind::thing;
    touched_.push_back(spec.key);
    // What was imported cannot be replaced while it says so.
    spec.imported = spec.imported && chance(20);
    if (roll < 28) {
      remove(spec.key);
    } else if (spec.kind == Kind::read) {
      spec.after = maybe(50, {Kind::thing}, spec.key);
    } else if (roll < 42) {
      move(spec);
    } else if (roll < 62 && spec.kind != Kind::component) {
      ++spec.shape;
    } else if (roll < 74 || !is_thing) {
      ++spec.value;
    } else if (roll < 80) {
      wire(spec);
    } else if (roll < 84) {
      spec.provider = maybe(60, {Kind::provider}, spec.key);
    } else if (roll < 90) {
      ++spec.trigger;
    } else {
      toggle_option(spec);
    }
  }

  /// Most likely one that this turn has changed.
  const Spec* interesting() {
    const Spec* spec = touched_.empty() || chance(30) ? nullptr : model_.find(touched_.at(below(touched_.size())));
    return spec != nullptr ? spec : model_.find(any({Kind::thing}));
  }

  void choose_targets() {
    for (int count = 1 + below(2); count > 0; --count) {
      if (const Spec* spec = interesting()) {
        turn_.options.targets.push_back(spec->name);
      }
    }
    turn_.options.target_dependents = !turn_.options.targets.empty() && chance(50);
  }

  void break_something() {
    const Spec* spec = interesting();
    const std::string label = spec != nullptr ? spec->label() : "none";
    const int roll = below(10);
    turn_.faults = roll < 5   ? Strings{"create-" + label, "update-" + label}
                   : roll < 7 ? Strings{"finish-" + label}
                              : Strings{"delete-" + label};
    turn_.options.continue_on_error = chance(65);
  }

  void drift() {
    for (int count = 1 + below(2); count > 0; --count) {
      // What is imported or read must exist, or every later turn would fail.
      if (const Spec* spec = model_.find(any({Kind::thing}))) {
        (spec->imported || chance(60) ? turn_.altered : turn_.lost).push_back(spec->label());
      }
    }
  }

  std::mt19937 random_;
  Model model_;
  Turn turn_;
  std::vector<Key> touched_;
  Key last_key_ = 0;
  int serial_ = 0;
};

}  // namespace

std::string Turn::describe() const {
  constexpr std::array verbs{"preview", "up", "refresh", "destroy"};
  std::string text = verbs.at(static_cast<std::size_t>(verb));
  for (const auto& [name, list] :
       {std::pair("targets", &options.targets), std::pair("replace", &options.replace), std::pair("faults", &faults),
        std::pair("altered", &altered), std::pair("lost", &lost)}) {
    text += list->empty() ? "" : fmt::format(" {}={}", name, fmt::join(*list, ","));
  }
  text += options.target_dependents ? " target_dependents" : "";
  text += options.continue_on_error ? " continue_on_error" : "";
  text += options.refresh ? "" : " no-refresh";
  return text + "\n" + (verb == Verb::preview || verb == Verb::up ? model.describe() : "");
}

std::vector<Turn> make_history(unsigned seed, int turns) {
  Author author(seed);
  std::vector<Turn> history{author.first()};
  while (std::ssize(history) < turns - 1) {
    history.push_back(author.next());
  }
  if (author.protects() && seed % 4 != 0) {
    history.push_back(author.unprotect());
  }
  history.push_back(author.destroy());
  return history;
}

}  // namespace costack::differential
