name: files
description: Writes real files, one of them with a generated password
runtime: cpp
