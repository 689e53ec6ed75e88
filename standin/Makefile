# The tests run this. all.so exports every symbol, and oldest.so only those of the oldest engine.
OUT := ../build/standin

both: $(OUT)/all.so $(OUT)/oldest.so

$(OUT)/api.o: api.cpp $(wildcard *.hpp)
	mkdir -p $(OUT)
	$(CXX) -std=c++17 -O2 -Wall -fPIC -fvisibility=hidden -c api.cpp -o $@.$$$$ && mv $@.$$$$ $@

$(OUT)/oldest.so: HIDE := -Wl,--version-script=oldest.map
$(OUT)/%.so: $(OUT)/api.o oldest.map
	$(CXX) -shared -pthread $< -ldl $(HIDE) -o $@.$$$$ && mv $@.$$$$ $@
