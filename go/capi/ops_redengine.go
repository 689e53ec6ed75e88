package main

func init() {
	register("redengine.configure", func(*call, struct{}) (any, error) { return nil, nil })
}
