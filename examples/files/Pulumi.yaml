name: files
description: Writes a generated host name and password to app.env
runtime: cpp
