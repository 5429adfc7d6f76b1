#include "module/config/version.hpp"

#include <algorithm>
#include <array>

#include "module/config/text.hpp"

namespace costack::module {

hcl::Checked<VersionConstraint> VersionConstraint::parse(std::string_view text, Subject subject) {
  static constexpr std::array<std::pair<std::string_view, Relation>, 8> signs{{{"!=", Relation::not_equal},
                                                                               {">=", Relation::at_least},
                                                                               {"<=", Relation::at_most},
                                                                               {"~>", Relation::compatible},
                                                                               {">", Relation::above},
                                                                               {"<", Relation::below},
                                                                               {"=", Relation::equal},
                                                                               {"", Relation::equal}}};
  VersionConstraint constraint;
  for (const std::string_view part : split_at(text, ',')) {
    const std::string_view term = trimmed(part);
    const auto [sign, relation] =
        *std::find_if(signs.begin(), signs.end(), [&](const auto& entry) { return term.starts_with(entry.first); });
    Result<Version> version = Version::parse(term.substr(sign.size()));
    if (!version) {
      return hcl::error({}, "this is not a version constraint", R"(Write one such as ">= 1.2, < 2.0" or "~> 1.2".)");
    }
    const std::string_view numbers = term.substr(0, term.find_first_of("-+"));
    const std::size_t fixed = std::count(numbers.begin(), numbers.end(), '.');
    constraint.terms_.push_back({relation, std::move(version).value(),
                                 std::max<std::size_t>(fixed, subject == Subject::provider ? 1 : 0),
                                 std::string(term)});
  }
  return constraint;
}

bool VersionConstraint::holds(const Term& term, const Version& version) noexcept {
  switch (term.relation) {
    case Relation::equal:
      return version == term.version;
    case Relation::not_equal:
      return version != term.version;
    case Relation::at_least:
      return version >= term.version;
    case Relation::at_most:
      return version <= term.version;
    case Relation::above:
      return version > term.version;
    case Relation::below:
      return version < term.version;
    case Relation::compatible:
      break;
  }
  return version >= term.version && (term.fixed < 1 || version.major == term.version.major) &&
         (term.fixed < 2 || version.minor == term.version.minor);
}

bool VersionConstraint::allows(const Version& version) const noexcept {
  const bool named =
      std::any_of(terms_.begin(), terms_.end(), [&](const Term& term) { return term.version == version; });
  return (empty() || version.pre_release.empty() || named) &&
         std::all_of(terms_.begin(), terms_.end(), [&](const Term& term) { return holds(term, version); });
}

void VersionConstraint::add(const VersionConstraint& other) {
  for (const Term& term : other.terms_) {
    if (std::none_of(terms_.begin(), terms_.end(), [&](const Term& own) { return own.text == term.text; })) {
      terms_.push_back(term);
    }
  }
}

std::string VersionConstraint::to_string() const {
  std::string text;
  for (const Term& term : terms_) {
    text += (text.empty() ? "" : ", ") + term.text;
  }
  return text;
}

}  // namespace costack::module
