#include "engine/steps/ledger.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/state/references.hpp"

namespace costack::engine {
namespace {

template <class Index>
std::span<const Row* const> look_up(const Index& index, const Urn& urn) {
  const auto found = index.find(urn);
  return found != index.end() ? std::span<const Row* const>(found->second) : std::span<const Row* const>();
}

std::string provider_id(std::string_view reference) { return std::string(reference.substr(reference.rfind(':') + 1)); }

}  // namespace

Ledger::Ledger(std::vector<Entry> entries) {
  for (Entry& entry : entries) {
    add(entry.id, std::move(entry.resource));
    by_provider_id_[provider_id(rows_.back().record.provider)].push_back(&rows_.back());
  }
  for (const Row& row : rows_) {
    for (const Row* user : row.record.aliases.empty() ? std::span<const Row* const>() : users(row.record.urn)) {
      at(user->id).stale = true;
    }
  }
}

void Ledger::add(EntryId id, ResourceRecord record) {
  Row& row = rows_.emplace_back(Row{.id = id, .rank = rows_.size(), .record = std::move(record)});
  by_id_.emplace(id, &row);
  by_urn_[row.record.urn].push_back(&row);
}

void Ledger::apply(const Change& change) {
  for (const EntryId id : change.remove) {
    Row& row = at(id);
    row.removed = true;
    std::erase(by_urn_[row.record.urn], &row);
  }
  for (const auto& [id, record] : change.put) {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) {
      add(id, record);
      continue;
    }
    Row& row = *found->second;
    if (row.record.urn != record.urn) {
      std::erase(by_urn_[row.record.urn], &row);
      by_urn_[record.urn].push_back(&row);
    }
    row.record = record;
    row.stale = false;
  }
}

std::span<const Row* const> Ledger::named(const Urn& urn) const { return look_up(by_urn_, urn); }

const Row* Ledger::live(const Urn& urn) const {
  const auto rows = named(urn);
  const auto found = std::ranges::find_if(rows, [](const Row* row) { return !row->record.pending_delete; });
  return found != rows.end() ? *found : nullptr;
}

const Row* Ledger::provider(std::string_view reference) const {
  const Urn urn = provider_urn(reference);
  const auto rows = named(urn);
  const auto found = std::ranges::find_if(rows, [&](const Row* row) {
    return is_provider(row->record) && reference.substr(urn.str().size() + 2) == row->record.id;
  });
  return found != rows.end() ? *found : nullptr;
}

std::vector<EntryId> Ledger::served_by(std::string_view reference) const {
  std::vector<EntryId> ids;
  if (const auto found = by_provider_id_.find(provider_id(reference)); found != by_provider_id_.end()) {
    for (const Row* row : found->second) {
      if (!row->removed && row->record.provider == reference) {
        ids.push_back(row->id);
      }
    }
  }
  return ids;
}

std::span<const Row* const> Ledger::users(const Urn& urn) const {
  if (!users_) {
    users_.emplace();
    for (const Row& row : rows_) {
      for (const Urn& used : references_of(row.record)) {
        (*users_)[used].push_back(&row);
      }
    }
  }
  return look_up(*users_, urn);
}

bool Ledger::adds_cycle(const ResourceRecord& record) const {
  const Row* old = live(record.urn);
  if (old == nullptr) {
    return false;
  }
  std::vector<Urn> open;
  std::ranges::set_difference(references_of(record), references_of(old->record), std::back_inserter(open));
  std::unordered_set<Urn> seen;
  while (!open.empty() && open.back() != record.urn) {
    const Row* row = seen.insert(open.back()).second ? live(open.back()) : nullptr;
    open.pop_back();
    if (row != nullptr) {
      std::ranges::move(references_of(row->record), std::back_inserter(open));
    }
  }
  return !open.empty();
}

Change Ledger::rename(const Urn& from, const Urn& to) {
  for (const Row* user : users(from)) {
    Row& row = at(user->id);
    rename_references(row.record, [&](const Urn& urn) { return urn == from ? &to : nullptr; });
    row.stale = true;
  }
  const std::vector<const Row*> moved = std::exchange((*users_)[from], {});
  std::ranges::copy(moved, std::back_inserter((*users_)[to]));

  Change change;
  for (const Row* row : named(from)) {
    ResourceRecord& record = change.put.emplace_back(Entry{row->id, row->record}).resource;
    record.urn = to;
    record.aliases.push_back(from);
  }
  return change;
}

Change Ledger::corrections() const {
  Change change;
  for (const Row& row : rows_) {
    if (row.stale && !row.removed) {
      change.put.push_back({row.id, row.record});
    }
  }
  return change;
}

Change Ledger::drop(const std::vector<EntryId>& ids) const {
  const std::unordered_set<EntryId> dropped(ids.begin(), ids.end());
  const auto stays = [&dropped](const Row* row) { return !dropped.contains(row->id); };
  const auto is_lost = [&](const Urn& urn) { return !urn.empty() && std::ranges::none_of(named(urn), stays); };

  Change change{.remove = ids};
  for (const Row& row : rows_) {
    if (row.removed || !stays(&row)) {
      continue;
    }
    ResourceRecord record = row.record;
    while (is_lost(record.parent)) {
      record.parent = named(record.parent).front()->record.parent;
    }
    drop_references(record, is_lost);
    if (record != row.record) {
      change.put.push_back({row.id, std::move(record)});
    }
  }
  return change;
}

std::vector<Urn> references_of(const ResourceRecord& record) {
  std::vector<Urn> urns;
  for_each_reference(record, [&urns](const char* /*role*/, const Urn& urn) { urns.push_back(urn); });
  if (!record.provider.empty()) {
    urns.push_back(provider_urn(record.provider));
  }
  std::ranges::sort(urns);
  urns.erase(std::unique(urns.begin(), urns.end()), urns.end());
  return urns;
}

bool has_object(const ResourceRecord& record) noexcept { return record.custom && !is_provider(record); }

}  // namespace costack::engine
