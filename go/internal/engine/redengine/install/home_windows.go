package install

import "os"

// Home is RXDB_HOME as it is now.
func Home() string { return os.Getenv("RXDB_HOME") }
