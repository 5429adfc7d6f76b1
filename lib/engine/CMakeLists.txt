find_path(COSTACK_SQLITE_INCLUDE_DIR sqlite3.h REQUIRED)
find_library(COSTACK_SQLITE_LIBRARY sqlite3 REQUIRED)
find_path(COSTACK_OPENSSL_INCLUDE_DIR openssl/evp.h REQUIRED)
find_library(COSTACK_CRYPTO_LIBRARY crypto REQUIRED)

costack_library(state
  state/cipher.cpp state/database.cpp state/deployment_export.cpp state/deployment_import.cpp state/encoding.cpp
  state/files.cpp state/keys.cpp state/location.cpp state/schema.cpp state/snapshot.cpp state/sqlite.cpp
  state/stacks.cpp state/store.cpp state/writer.cpp)
target_include_directories(costack_state SYSTEM PRIVATE
                           "${COSTACK_SQLITE_INCLUDE_DIR}" "${COSTACK_OPENSSL_INCLUDE_DIR}")
target_link_libraries(costack_state PUBLIC costack_value PRIVATE "${COSTACK_SQLITE_LIBRARY}" "${COSTACK_CRYPTO_LIBRARY}")

costack_library(engine
  changes.cpp engine.cpp masking.cpp provider_record.cpp selector.cpp
  run/actor.cpp run/actor_hooks.cpp run/assets.cpp run/cascade.cpp run/connections.cpp run/engine_monitor.cpp
  run/modules.cpp run/pass.cpp run/planner.cpp run/policies.cpp run/queries.cpp run/reader.cpp run/reconciler.cpp
  run/registrar.cpp run/settlement.cpp run/stack_references.cpp run/sweep.cpp
  steps/decision.cpp steps/deletions.cpp steps/goal.cpp steps/hooks.cpp steps/ledger.cpp)
target_link_libraries(costack_engine PUBLIC costack_policy costack_program costack_provider costack_state)
