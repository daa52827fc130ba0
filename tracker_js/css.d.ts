/** A style sheet's minified text, put in by build.js. */
declare module "*.css" {
  const text: string;
  export default text;
}
