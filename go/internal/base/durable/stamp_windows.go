package durable

// changeTime is not available through os.Stat on Windows.
func changeTime(string) int64 { return 0 }
