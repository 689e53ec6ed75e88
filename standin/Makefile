# The tests run this. all.so exports every symbol, and oldest.so only those of the oldest engine.
# With SUFFIX=dll and MinGW as CXX, it builds them for Windows.
OUT := ../build/standin
SUFFIX := so
LINK_so := -ldl
LINK_dll := -static -s

both: $(OUT)/all.$(SUFFIX) $(OUT)/oldest.$(SUFFIX)

$(OUT)/api.o: api.cpp $(wildcard *.hpp)
	mkdir -p $(OUT)
	$(CXX) -std=c++17 -O2 -Wall -fPIC -fvisibility=hidden -c api.cpp -o $@.$$$$ && mv $@.$$$$ $@

$(OUT)/oldest.$(SUFFIX): HIDE := -Wl,--version-script=oldest.map
$(OUT)/%.$(SUFFIX): $(OUT)/api.o oldest.map
	$(CXX) -shared -pthread $< $(LINK_$(SUFFIX)) $(HIDE) -o $@.$$$$ && mv $@.$$$$ $@
