# Sets COSTACK_PEERS_DIR to the folder that scripts/peers fills with the real components.
if(NOT "$ENV{COSTACK_PEERS}" STREQUAL "")
  get_filename_component(COSTACK_PEERS_DIR "$ENV{COSTACK_PEERS}" ABSOLUTE)
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(COSTACK_PEERS_DIR "$ENV{XDG_CACHE_HOME}/costack/peers")
else()
  set(COSTACK_PEERS_DIR "$ENV{HOME}/.cache/costack/peers")
endif()

# The typed SDKs of the random and local providers, for the docs, the examples and the tests.
add_library(costack_peer_packages INTERFACE)
costack_add_package(costack_peer_packages "${COSTACK_PEERS_DIR}/bin/terraform-provider-local" VERSION 2.9.0)
costack_add_package(costack_peer_packages "${COSTACK_PEERS_DIR}/bin/terraform-provider-random" VERSION 3.9.0)

# Gives TARGET those SDKs. Until the providers are there it is built only on request, so that the product still builds.
function(costack_use_peer_packages target)
  target_link_libraries(${target} PRIVATE costack_peer_packages)
  if(NOT EXISTS "${COSTACK_PEERS_DIR}/bin/terraform-provider-random")
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
