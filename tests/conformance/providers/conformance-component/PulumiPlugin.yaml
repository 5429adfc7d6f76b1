runtime: cpp
