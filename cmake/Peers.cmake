# Sets COSTACK_PEERS_DIR to the folder that scripts/peers fills with the real components.
if(NOT "$ENV{COSTACK_PEERS}" STREQUAL "")
  get_filename_component(COSTACK_PEERS_DIR "$ENV{COSTACK_PEERS}" ABSOLUTE)
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(COSTACK_PEERS_DIR "$ENV{XDG_CACHE_HOME}/costack/peers")
else()
  set(COSTACK_PEERS_DIR "$ENV{HOME}/.cache/costack/peers")
endif()
