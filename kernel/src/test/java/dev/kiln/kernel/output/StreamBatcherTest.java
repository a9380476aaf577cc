package dev.kiln.kernel.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class StreamBatcherTest {
  private static final Pattern NOTICE =
      Pattern.compile(
          "\n?\\[Output truncated: [\\d,]+ lines \\(([\\d,]+) characters\\) were cut here]\n");

  @Property(seed = "1", tries = 60)
  void whatIsSentIsTheStartAndTheEndAndTheRestIsCounted(
      @ForAll @Size(max = 30) List<@IntRange(max = 60_000) Integer> sizes) {
    List<String> sent = new ArrayList<>();
    StreamBatcher batcher = new StreamBatcher((name, text) -> sent.add(text));
    StringBuilder all = new StringBuilder();
    for (int size : sizes) {
      String text = (size % 3 == 0 ? "🙂" : size % 3 == 1 ? "a\n" : "bc").repeat(size);
      all.append(text);
      batcher.write(size % 2 == 0 ? "stdout" : "stderr", text);
      batcher.flush();
    }
    batcher.finish();

    assertThat(sent).allMatch(UTF_8.newEncoder()::canEncode);
    int notice =
        IntStream.range(0, sent.size())
            .filter(i -> NOTICE.matcher(sent.get(i)).matches())
            .findFirst()
            .orElse(-1);
    if (notice < 0) {
      assertThat(String.join("", sent).equals(all.toString())).isTrue();
      return;
    }
    String head = String.join("", sent.subList(0, notice));
    String tail = String.join("", sent.subList(notice + 1, sent.size()));
    int cut = Integer.parseInt(NOTICE.matcher(sent.get(notice)).replaceAll("$1").replace(",", ""));
    assertThat(all.toString().startsWith(head) && all.toString().endsWith(tail)).isTrue();
    assertThat(head.length() + cut + tail.length()).isEqualTo(all.length());
    assertThat(tail.length()).isBetween(1, StreamBatcher.TAIL_CHARS);
  }
}
