"""Where scripts/lib/prepare-bench puts the peers."""

import os

NODE = os.environ["COSTACK_PEERS"] + "/tools/nodejs/bin/node"
NODE_MODULES = os.environ["COSTACK_PEERS"] + "/bench/node/node_modules"
PYTHON = os.environ["COSTACK_PEERS"] + "/bench/python/bin/python"
BINARIES = os.environ["COSTACK_PEERS"] + "/bin"
MOTO = os.environ["COSTACK_PEERS"] + "/moto/bin/moto_server"
