public class Sum {
    public static void main(String[] arguments) {
        var input = new java.util.Scanner(System.in);
        System.out.println(input.nextLong() + input.nextLong());
    }
}
