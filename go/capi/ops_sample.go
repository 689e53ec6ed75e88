package main

import "rxdb/go/internal/sample"

func init() {
	register("sample", func(c *call, request sample.Request) (any, error) {
		return sample.Write(c, request, func(done, total int64) {
			c.report(progress{Stage: "generating", Done: done, Total: total})
		})
	})
}
