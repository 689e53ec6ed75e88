package main

import "rxdb/go/internal/analysis/diff"

func init() {
	register("diff", func(c *call, request struct {
		diff.Options
		Sides [2]struct {
			sourceRequest
			SkipUnavailable bool `json:"skip_unavailable"`
		}
	}) (any, error) {
		var sides [2]diff.Side
		for i, side := range request.Sides {
			source, err := c.records(side.Source)
			if err != nil {
				return nil, err
			}
			sides[i] = diff.Side{Source: source, SkipUnavailable: side.SkipUnavailable}
		}
		options := request.Options
		options.Progress = func(stage string, done, total int64) {
			c.report(progress{Stage: stage, Done: done, Total: total})
		}
		return diff.Compare(c, sides, options)
	})
}
